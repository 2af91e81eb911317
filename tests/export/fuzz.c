/* Damages the bytes of sound requests, moves, setups, racks and records, and prints how many calls
 * ended with each code. A refusal must change no game, and spoil no later call. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define main example_main
#include "play_hands.c"
#undef main

#define REQUIRE(holds) ((holds) ? (void)0 : (fprintf(stderr, "line %d\n", __LINE__), exit(1)))

enum { ROUNDS = 20 };
static int codes[OKEY_BAD_RECORD + 1];

static int pick(uint64_t *state, int choices) {
    *state = *state * 6364136223846793005u + 1442695040888963407u;
    return (int)((*state >> 33) % (uint64_t)choices);
}

static int counted(int code) { return codes[code]++, code; }

static uint64_t hashed(uint64_t hash, const okey_answer *answer) {
    for (int choice = 0; choice < answer->choice_count; choice++) {
        const unsigned char *bytes = (const unsigned char *)answer->choices[choice].moves;
        size_t size = (size_t)answer->choices[choice].move_count * sizeof(okey_move);
        for (size_t place = 0; place < size; place++) hash = hash * 1099511628211u + bytes[place];
    }
    return hash;
}

static void damage(void *memory, size_t size, uint64_t *state) {
    static const int64_t odd[] = {-1, 0, 1, 2, 3, 4, 5, 13, 21, 43, 53, 54, 107, 128, OKEY_ABSENT, INT64_MIN, INT64_MAX};
    char *bytes = memory;
    size_t at = (size_t)pick(state, (int)size);
    /* Most of a struct is empty room. */
    for (int tries = 0; tries < 8 && !bytes[at]; tries++) at = (size_t)pick(state, (int)size);
    if (pick(state, 2)) bytes[at] = (char)(pick(state, 4) ? pick(state, 55) : pick(state, 256));
    else memcpy(bytes + at / 8 * 8, &odd[pick(state, sizeof odd / sizeof *odd)], 8);
}

/* On the heap and no larger than need be, so that the sanitizer sees any overrun of ours. */
static void *copy_of(const void *memory, size_t size) { return memcpy(malloc(size), memory, size); }

static void damage_requests(table *t, uint64_t *state) {
    size_t size = (size_t)t->request.history_count * sizeof(okey_move);
    uint64_t sound = hashed(0, &t->answer);
    memset(&t->work, pick(state, 256), sizeof t->work);
    for (int round = 0; round < ROUNDS; round++) {
        okey_request *request = copy_of(&t->request, sizeof *request);
        okey_move *history = copy_of(t->history, size);
        request->alternatives = 3;
        if (round % 2 && size) damage(history, size, state);
        else damage(request, sizeof *request, state);
        if (round % 4 == 0 || request->history_count > t->request.history_count) request->history_count = 0;
        if (request->agent != OKEY_AGENT_MASTER) counted(okey_choose(request, history, &t->answer, &t->work, NULL));
        free(request), free(history);
    }
    okey_choose(&t->request, t->history, &t->answer, &t->work, NULL);
    REQUIRE(hashed(0, &t->answer) == sound);
}

static void damage_moves(table *t, uint64_t *state) {
    static okey_moves legal;
    static okey_game game;
    REQUIRE(okey_legal_moves(&t->game, &legal, &t->work) == OKEY_OK && (legal.count == 0) == t->game.over);
    for (int round = 0; round < (legal.count ? ROUNDS : 0); round++) {
        okey_move move = legal.moves[pick(state, (int)legal.count)];
        memcpy(&game, &t->game, sizeof game);
        if (round) damage(&move, sizeof move, state);
        if (counted(okey_play(&game, &move, &t->work)) != OKEY_OK)
            REQUIRE(round && t->work.rule && t->work.message[0] && !memcmp(&game, &t->game, sizeof game));
    }
}

static void damage_the_rest(table *t, uint64_t *state) {
    static okey_game game;
    static okey_breakdown breakdown;
    static okey_analysis analysis;
    okey_record record;
    okey_setup setup;
    okey_match match;
    for (int round = 0; round < 5 * ROUNDS; round++) {
        okey_record_of(&t->game, &record, t->history, &t->work);
        if (round % 2) damage(t->history, (size_t)record.move_count * sizeof(okey_move), state);
        else if (round) damage(&record, sizeof record, state);
        int is_begun = counted(okey_from_record(&record, t->history, &game, &t->work)) == OKEY_OK;
        int code = okey_breakdown_of(&game, &breakdown, &t->work);
        REQUIRE((round || is_begun) && (code == OKEY_OK) == (is_begun && game.over));
        okey_begin_setup(&setup);
        okey_tiles rack = t->request.view.rack;
        damage(round % 2 ? (void *)&setup : &rack, round % 2 ? sizeof setup : sizeof rack, state);
        counted(okey_deal(&setup, &game, &t->work));
        counted(okey_begin_match(&setup, &match, &t->work));
        counted(okey_analyse(&setup, &rack, pick(state, 56) - 2, &analysis, &t->work));
    }
}

int main(int count, char **arguments) {
    table *t = calloc(1, sizeof(table));
    okey_setup setup;
    okey_match match = {0};
    uint64_t state = 1;
    okey_begin_setup(&setup);
    REQUIRE(okey_play(&t->game, t->history, &t->work) == OKEY_BAD_REQUEST);
    REQUIRE(okey_next_hand(&match, &t->game, &t->work) == OKEY_BAD_REQUEST);
    for (int hand = 0; count > 1 && hand < atoi(arguments[1]); hand++) {
        if (!hand || match.over) setup.seed = hand, okey_begin_match(&setup, &match, &t->work);
        REQUIRE(okey_next_hand(&match, &t->game, &t->work) == OKEY_OK);
        REQUIRE(okey_settle(&match, &t->game, &t->work) == OKEY_BAD_REQUEST);
        while (!t->game.over) {
            play_turn(t);
            damage_requests(t, &state);
            damage_moves(t, &state);
        }
        damage_the_rest(t, &state);
        REQUIRE(okey_settle(&match, &t->game, &t->work) == OKEY_OK);
        REQUIRE(okey_settle(&match, &t->game, &t->work) == OKEY_BAD_REQUEST);
    }
    for (int code = 0; code <= OKEY_BAD_RECORD; code++) printf("%d ", codes[code]);
    free(t);
    return 0;
}
