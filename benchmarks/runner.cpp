// The limit of a plain referee: one line a move, to each of two processes in turn, over pipes.
// It knows no rules, and sends the same turn each time.
// Usage: runner BOT MOVES LINE. It prints the moves a second.
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <string>

struct Bot {
    int input;
    FILE* output;
};

Bot start(const char* program) {
    int in[2], out[2];
    if (pipe(in) || pipe(out)) exit(1);
    if (fork() == 0) {
        dup2(in[0], 0);
        dup2(out[1], 1);
        for (int file = 3; file < 32; file++) close(file);
        execl(program, program, nullptr);
        _exit(1);
    }
    close(in[0]);
    close(out[1]);
    return {in[1], fdopen(out[0], "r")};
}

int main(int, char** arguments) {
    Bot bots[] = {start(arguments[1]), start(arguments[1])};
    long moves = atol(arguments[2]);
    std::string line = std::string(arguments[3]) + "\n";
    char answer[256];
    auto started = std::chrono::steady_clock::now();
    for (long move = 0; move < moves; move++) {
        Bot& bot = bots[move % 2];
        if (write(bot.input, line.data(), line.size()) < 0) return 1;
        if (!fgets(answer, sizeof answer, bot.output)) return 1;
    }
    std::chrono::duration<double> taken = std::chrono::steady_clock::now() - started;
    for (Bot& bot : bots) close(bot.input);
    while (wait(nullptr) > 0) continue;
    printf("%f\n", moves / taken.count());
}
