/* Whole hands between exported bots, of either game, on several threads.
 *
 *     okey export medium champion --rules 101 --target c --out bots
 *     cc examples/play_hands.c -Ibots -Lbots/linux-x64 -lokey_101 -Wl,-rpath,bots/linux-x64 -pthread
 *     ./a.out 100
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "okey_bot.h"

enum { THREADS = 4, STACK_BYTES = 256 * 1024 };

/* All that one thread needs. It is too large for a stack. */
typedef struct {
    int first_hand, hands;
    long moves, points[OKEY_MAX_SEATS];
    okey_game game;
    okey_request request;
    okey_answer answer;
    okey_move history[OKEY_MAX_HISTORY];
    okey_workspace work;
} table;

static void check(int code, const char *message) {
    if (code == OKEY_OK) return;
    fprintf(stderr, "refused: %s\n", message);
    exit(1);
}

static void play_turn(table *t) {
    const okey_choice *turn = &t->answer.choices[0];
    okey_begin(&t->request);
    check(okey_view_of(&t->game, (int)t->game.seat, &t->request, t->history, &t->work), t->work.message);
    t->request.agent = t->game.seat == 0 ? OKEY_AGENT_CHAMPION : OKEY_AGENT_MEDIUM;
    check(okey_choose(&t->request, t->history, &t->answer, &t->work, NULL), t->answer.message);
    for (int place = 0; place < turn->move_count; place++)
        check(okey_play(&t->game, &turn->moves[place], &t->work), t->work.message);
}

static void *play_hands(void *argument) {
    table *t = argument;
    okey_setup setup;
    okey_begin_setup(&setup);
    for (setup.seed = t->first_hand; setup.seed < t->hands; setup.seed += THREADS) {
        check(okey_deal(&setup, &t->game, &t->work), t->work.message);
        while (!t->game.over) play_turn(t);
        t->moves += (long)t->game.move_count;
        for (int seat = 0; seat < t->game.players; seat++) t->points[seat] += (long)t->game.scores[seat];
    }
    return NULL;
}

int main(int count, char **arguments) {
    int hands = count > 1 ? atoi(arguments[1]) : 100;
    long points[OKEY_MAX_SEATS] = {0}, moves = 0;
    table *tables = calloc(THREADS, sizeof(table));
    pthread_t threads[THREADS];
    pthread_attr_t small_stack;
    pthread_attr_init(&small_stack);
    pthread_attr_setstacksize(&small_stack, STACK_BYTES);
    for (int index = 0; index < THREADS; index++) {
        tables[index].first_hand = index;
        tables[index].hands = hands;
        pthread_create(&threads[index], &small_stack, play_hands, &tables[index]);
    }
    for (int index = 0; index < THREADS; index++) {
        pthread_join(threads[index], NULL);
        for (int seat = 0; seat < OKEY_MAX_SEATS; seat++) points[seat] += tables[index].points[seat];
        moves += tables[index].moves;
    }
    printf("%d hands, %ld moves. Points: champion %ld; medium %ld, %ld and %ld.\n", hands, moves,
           points[0], points[1], points[2], points[3]);
    free(tables);
    return 0;
}
