/* Damages the bytes of sound requests. Prints how many calls ended with each code, and a hash of
 * every turn that was given. Afterwards the sound request must get its first answer again. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define main example_main
#include "play_hands.c"
#undef main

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
    /* Most of a request is empty room. */
    for (int tries = 0; tries < 8 && !bytes[at]; tries++) at = (size_t)pick(state, (int)size);
    if (pick(state, 2)) bytes[at] = (char)(pick(state, 4) ? pick(state, 55) : pick(state, 256));
    else memcpy(bytes + at / 8 * 8, &odd[pick(state, sizeof odd / sizeof *odd)], 8);
}

int main(int count, char **arguments) {
    table *t = calloc(1, sizeof(table));
    okey_request *request = malloc(sizeof *request);
    okey_answer *answer = malloc(sizeof *answer);
    char *workspace = malloc(OKEY_WORKSPACE_BYTES);
    uint64_t state = 1, hash = 0;
    int codes[OKEY_WRONG_GAME + 1] = {0};
    for (int hand = 0; count > 1 && hand < atoi(arguments[1]); hand++) {
        deal(t, (uint64_t)hand);
        while (play_turn(t)) {
            okey_view *view = &t->request.view;
            size_t size = (size_t)t->request.history_count * sizeof(okey_move);
            okey_move *history = malloc(size);
            view->rack = t->racks[view->seat];
            view->stock = t->stock.count;
            okey_choose(&t->request, t->history, answer, workspace, NULL);
            uint64_t sound = hashed(0, answer);
            for (int round = 0; round < 20; round++) {
                *request = t->request;
                request->alternatives = 3;
                memcpy(history, t->history, size);
                if (round % 2) damage(history, size, &state);
                else damage(request, sizeof *request, &state);
                if (round % 4 == 0 || request->history_count > t->request.history_count) request->history_count = 0;
                if (request->agent == OKEY_AGENT_MASTER) continue;
                memset(workspace + 1, pick(&state, 256), round ? 0 : OKEY_WORKSPACE_BYTES - 1);
                codes[okey_choose(request, history, answer, workspace, NULL)]++;
                hash = hashed(hash, answer);
            }
            okey_choose(&t->request, t->history, answer, workspace, NULL);
            if (hashed(0, answer) != sound) return 1;
            free(history);
        }
    }
    printf("%d %d %d %llu\n", codes[OKEY_OK], codes[OKEY_BAD_VIEW], codes[OKEY_BAD_REQUEST], (unsigned long long)hash);
    free(t), free(request), free(answer), free(workspace);
    return 0;
}
