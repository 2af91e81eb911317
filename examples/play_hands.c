/* Whole hands between exported bots, of either game, on several threads.
 *
 *     okey export medium champion --rules 101 --target c --out bots
 *     cc examples/play_hands.c -Ibots -Lbots/linux-x64 -lokey_101 -Wl,-rpath,bots/linux-x64 -pthread
 *     ./a.out 100
 *
 * The game only deals, moves tiles and keeps the history. From that the bots work out all else,
 * and they refuse a view if a move in it was illegal.
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "okey_bot.h"

enum { SEATS = 4, THREADS = 4, MAX_TURNS = 200, STACK_BYTES = 256 * 1024 };

typedef struct {
    int first_hand, hands, wins[SEATS], moves;
    okey_request request; /* its view holds the indicator and the piles */
    okey_answer answer;
    okey_tiles racks[SEATS], stock;
    okey_move melds[OKEY_MAX_MELDS], history[OKEY_MAX_HISTORY];
    int meld_count, turns, opened_with[SEATS];
    char workspace[OKEY_WORKSPACE_BYTES];
} table;

static void push(okey_tiles *tiles, int tile) { tiles->tiles[tiles->count++] = (int8_t)tile; }

static int pop(okey_tiles *tiles) { return tiles->tiles[--tiles->count]; }

static void part_with(okey_tiles *tiles, int tile) {
    int place = 0;
    while (tiles->tiles[place] != tile) place++;
    tiles->tiles[place] = (int8_t)pop(tiles);
}

static int pick(uint64_t *state, int choices) {
    *state = *state * 6364136223846793005u + 1442695040888963407u;
    return (int)((*state >> 33) % (uint64_t)choices);
}

static void deal(table *t, uint64_t seed) {
    okey_view *view = &t->request.view;
    okey_begin(&t->request);
    int indicator = pick(&seed, 52), okey = indicator - indicator % 13 + (indicator + 1) % 13;
    okey_tiles bag = {0};
    for (int copy = 0; copy < 2; copy++) {
        for (int face = 0; face < 52; face++) push(&bag, face == okey ? OKEY_WILD : face);
        push(&bag, OKEY_FALSE_JOKER);
    }
    part_with(&bag, indicator);
    for (t->stock.count = 0; bag.count;) {
        push(&t->stock, bag.tiles[pick(&seed, (int)bag.count)]);
        part_with(&bag, t->stock.tiles[t->stock.count - 1]);
    }
    for (int seat = 0; seat < SEATS; seat++) {
        int size = (t->request.rules.game == OKEY_GAME_101 ? 21 : 14) + (seat == 0);
        t->racks[seat].count = view->piles[seat].count = t->opened_with[seat] = 0;
        while (t->racks[seat].count < size) push(&t->racks[seat], pop(&t->stock));
    }
    view->indicator = indicator;
    view->seat = t->request.history_count = t->meld_count = t->turns = 0;
}

/* Returns whether the hand goes on. */
static int play(table *t, const okey_move *move) {
    okey_view *view = &t->request.view;
    okey_tiles *rack = &t->racks[move->seat];
    okey_move *meld = &t->melds[move->meld];
    int pairs_openers = 0;
    t->history[t->request.history_count++] = *move;
    for (int place = 0; place < move->count; place++) part_with(rack, move->tiles[place]);
    switch (move->kind) {
    case OKEY_DRAW: push(rack, pop(&t->stock)); break;
    case OKEY_TAKE: push(rack, pop(&view->piles[(move->seat + SEATS - 1) % SEATS])); break;
    case OKEY_ADD: meld->count++; break;
    case OKEY_RUN: case OKEY_SET: case OKEY_PAIR:
        t->melds[t->meld_count++] = *move;
        if (!t->opened_with[move->seat]) t->opened_with[move->seat] = move->kind;
        break;
    case OKEY_SWAP: /* It completes a set, and so may free two okeys. */
        push(rack, OKEY_WILD);
        if (meld->kind == OKEY_SET && meld->count + move->count == 6) push(rack, OKEY_WILD);
        if (meld->kind == OKEY_SET) meld->count = 4;
        break;
    case OKEY_FINISH: t->wins[move->seat]++; return 0;
    case OKEY_DISCARD:
        push(&view->piles[move->seat], move->tiles[0]);
        view->seat = (move->seat + 1) % SEATS;
        for (int seat = 0; seat < SEATS; seat++) pairs_openers += t->opened_with[seat] == OKEY_PAIR;
        return t->stock.count && ++t->turns < MAX_TURNS && pairs_openers < SEATS;
    }
    return 1;
}

static int play_turn(table *t) {
    okey_view *view = &t->request.view;
    const okey_choice *turn = &t->answer.choices[0];
    int goes_on = 1;
    view->rack = t->racks[view->seat];
    view->stock = t->stock.count;
    t->request.agent = view->seat == 0 ? OKEY_AGENT_CHAMPION : OKEY_AGENT_MEDIUM;
    if (okey_choose(&t->request, t->history, &t->answer, t->workspace, NULL) != OKEY_OK) {
        fprintf(stderr, "refused: %s\n", t->answer.message);
        exit(1);
    }
    for (int place = 0; place < turn->move_count; place++) goes_on = play(t, &turn->moves[place]);
    t->moves += (int)turn->move_count;
    return goes_on;
}

static void *play_hands(void *argument) {
    table *t = argument;
    for (int hand = t->first_hand; hand < t->hands; hand += THREADS) {
        deal(t, (uint64_t)hand);
        while (play_turn(t)) {}
    }
    return NULL;
}

int main(int count, char **arguments) {
    int hands = count > 1 ? atoi(arguments[1]) : 100, wins[SEATS] = {0}, moves = 0;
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
        for (int seat = 0; seat < SEATS; seat++) wins[seat] += tables[index].wins[seat];
        moves += tables[index].moves;
    }
    printf("%d hands, %d moves. Finishes: champion %d; medium %d, %d and %d.\n", hands, moves,
           wins[0], wins[1], wins[2], wins[3]);
    free(tables);
    return 0;
}
