/* Okey for the game @game, exported by okey @release: its rules and its bots. Link with @library.
 *
 *     okey_begin_setup(&setup);
 *     setup.seed = 7;
 *     okey_deal(&setup, &game, &work);
 *     okey_begin(&request);
 *     while (!game.over) {
 *         okey_view_of(&game, (int)game.seat, &request, NULL, &work);
 *         okey_choose(&request, NULL, &answer, &work, NULL);
 *         for (int place = 0; place < answer.choices[0].move_count; place++)
 *             okey_play(&game, &answer.choices[0].moves[place], &work);
 *     }
 *
 * The library allocates nothing and has no state. Any number of threads may call it at once, each
 * with its own workspace and results, and with 256 KB of stack. A workspace is 0.7 MB, and need not
 * be cleared or kept. Every function returns OKEY_OK, or another code and a message.
 *
 * The structs have the keys of the JSON forms. A number that is OKEY_ABSENT is left out, and so is a
 * list whose count is. A view of your own game needs seat, indicator, rack, stock and piles; in 101
 * also the melds or the history. A meld is written as the move that would lay all of it, or with the
 * kind OKEY_OTHER if only your table allows it.
 */
#ifndef OKEY_BOT_H
#define OKEY_BOT_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* It changes with the agents, their weights and the rules, which manifest.json lists. */
#define OKEY_VERSION "@version"

/* A numbered tile, as in OKEY_TILE(OKEY_RED, 7). The two tiles with the okey's face are always
 * OKEY_WILD, and the false jokers OKEY_FALSE_JOKER. A hidden discard is OKEY_NO_TILE. */
#define OKEY_TILE(colour, number) (13 * (colour) + (number) - 1)

@constants

@structs

/* Seconds from any fixed moment. */
typedef double (*okey_clock)(void);

/* The library's own names have the game in them, so that one program can hold both games. */
@symbols

/* Makes a request for the first agent, with seed 0 and the export's rules. All else is absent. */
int okey_begin(okey_request *request);

/* Returns OKEY_OK, or another code with its cause in answer->message. The turn to play is
 * answer->choices[0]; if it ends with OKEY_DRAW, ask again with the new rack. A value is NaN where
 * the agent has none.
 *
 * history    request->history_count moves, each with its seat; or NULL
 * workspace  an okey_workspace, or any OKEY_WORKSPACE_BYTES of memory
 * clock      needed only with request->time_ms; or NULL
 */
int okey_choose(const okey_request *request, const okey_move *history, okey_answer *answer,
                void *workspace, okey_clock clock);

/* The functions below leave the cause of a refusal in work->message.
 *
 * An okey_game or an okey_match is a plain value: read its fields, copy it to keep a position, and
 * drop it at any time. Never write to one. Its bytes suit only this export, so save a hand as a record.
 */

/* Makes a setup with seed 0 and the export's rules. The seed gives the same tiles as in Python, and
 * draws the starter unless one is set. */
int okey_begin_setup(okey_setup *setup);

int okey_deal(const okey_setup *setup, okey_game *game, okey_workspace *work);

/* In no particular order. A run or a set is listed with three tiles. */
int okey_legal_moves(const okey_game *game, okey_moves *moves, okey_workspace *work);

/* For the seat to move, whatever move->seat says. A longer run or set may be one move. An illegal
 * move changes nothing, and gives OKEY_ILLEGAL_MOVE with the rule that it breaks in work->rule. A hand
 * has at most OKEY_MAX_HISTORY moves. */
int okey_play(okey_game *game, const okey_move *move, okey_workspace *work);

/* Writes all that a seat may know into the request's rules, view and history_count, and leaves the
 * rest. The history has room for game->move_count moves. With NULL the view has no history or draws. */
int okey_view_of(const okey_game *game, int seat, okey_request *request, okey_move *history,
                 okey_workspace *work);

/* Of a hand that is over. The points of a seat's lines add up to its score. */
int okey_breakdown_of(const okey_game *game, okey_breakdown *breakdown, okey_workspace *work);

/* The deal, the moves and any result. The history has room for game->move_count moves. */
int okey_record_of(const okey_game *game, okey_record *record, okey_move *history,
                   okey_workspace *work);

/* Makes a record with the export's rules. All else is absent. */
int okey_begin_record(okey_record *record);

/* Plays record->move_count moves of the history from record->deal. If they end the hand, any result
 * that the record states must be right. After a refusal the game is not begun, and work->rule is set
 * if a move was illegal. The stock may be just the tiles that the moves draw, and a draw or a take may
 * have its tile, which is checked. */
int okey_from_record(const okey_record *record, const okey_move *history, okey_game *game,
                     okey_workspace *work);

/* From the setup's rules and seed. A match's lists are by player: the seats of the first hand. Once a
 * player has left, a record's seating names the player in each seat. */
int okey_begin_match(const okey_setup *setup, okey_match *match, okey_workspace *work);

/* Deals the hand that the match is waiting for. */
int okey_next_hand(const okey_match *match, okey_game *game, okey_workspace *work);

/* Counts that hand, once it is over. */
int okey_settle(okey_match *match, const okey_game *game, okey_workspace *work);

/* Under the setup's rules: the runs and sets of the highest value, and the most pairs. For 14 or 15
 * tiles in Classic, also the distance to a finish and its groups, with the loose tiles last. */
int okey_analyse(const okey_setup *setup, const okey_tiles *rack, int indicator,
                 okey_analysis *analysis, okey_workspace *work);

#ifdef __cplusplus
}
#endif
#endif
