/* Okey bots for the game @game, exported by okey @version. Link with @library.
 *
 *     okey_request request;
 *     okey_answer answer;
 *     okey_begin(&request);
 *     ... set request.agent, and fill in request.view ...
 *     if (okey_choose(&request, NULL, &answer, workspace, NULL) == OKEY_OK)
 *         ... play answer.choices[0].moves ...
 *
 * The library allocates nothing and has no state. Any number of threads may call it at once, each
 * with its own workspace and answer, and with 256 KB of stack.
 *
 * The structs have the keys of the server's request. A number that is OKEY_ABSENT is left out, and
 * so is a list whose count is. A view needs seat, indicator, rack, stock and piles; in 101 also the
 * melds or the history. A meld is written as the move that would lay all of it,
 * or with the kind OKEY_OTHER if only your table allows it.
 */
#ifndef OKEY_BOT_H
#define OKEY_BOT_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A numbered tile, as in OKEY_TILE(OKEY_RED, 7). The two tiles with the okey's face are always
 * OKEY_WILD, and the false jokers OKEY_FALSE_JOKER. A hidden discard is OKEY_NO_TILE. */
#define OKEY_TILE(colour, number) (13 * (colour) + (number) - 1)

@constants

@structs

/* Seconds from any fixed moment. */
typedef double (*okey_clock)(void);

/* The library's own names have the game in them, so that one program can hold both games. */
#define okey_begin @begin
#define okey_choose @choose

/* Makes a request for the first agent, with seed 0 and the export's rules. All else is absent. */
int okey_begin(okey_request *request);

/* Returns OKEY_OK, or another code with its cause in answer->message. The turn to play is
 * answer->choices[0]; if it ends with OKEY_DRAW, ask again with the new rack. A value is NaN where
 * the agent has none.
 *
 * history    request->history_count moves, each with its seat; or NULL
 * workspace  OKEY_WORKSPACE_BYTES of memory, which need not be cleared or kept
 * clock      needed only with request->time_ms; or NULL
 */
int okey_choose(const okey_request *request, const okey_move *history, okey_answer *answer,
                void *workspace, okey_clock clock);

#ifdef __cplusplus
}
#endif
#endif
