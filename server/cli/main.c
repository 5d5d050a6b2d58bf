// Parses the command line, loads the config and runs the subcommand.
#include "common/simd.h"
#include "common/version.h"
#include "server/api/call.h"
#include "server/base/alloc.h"
#include "server/cli/commands.h"
#include "server/cli/reloader.h"

#include <getopt.h>
#include <signal.h>
#include <stdio.h>

enum { EXIT_USAGE = 2 };

static const char help[] =
    "planetd serves procedural planets as quadtree tiles.\n"
    "\n"
    "Usage:\n"
    "  planetd serve [--config FILE] [--listen HOST:PORT] [--cache FILE] [--workers N]\n"
    "                [--watch]\n"
    "      Run the daemon in the foreground. Flags override the file. With no file,\n"
    "      it serves the built-in planets on 127.0.0.1:8080. SIGHUP reloads the\n"
    "      planets and keys, and --watch does so whenever their files change.\n"
    "  planetd check FILE\n"
    "      Validate a config, or one planet's file.\n"
    "  planetd get PATH [--config FILE] [-o FILE]\n"
    "      Write what GET PATH would return, with no server. For example:\n"
    "      planetd get /v1/planets/terra/height/0/0/0/0.png -o face.png\n"
    "  planetd bake PLANET [--levels A-B] [--region S,W,N,E] [--tiles KIND] [-o FOLDER]\n"
    "               [--shard I/N] [--dry-run] [--config FILE] [--cache FILE] [--workers N]\n"
    "      Make tiles ahead of time, into the cache or a static folder. KIND is\n"
    "      tileset, or a name from the manifest's urls such as height, with any\n"
    "      options: 'tileset?compression=meshopt'. Without it, a folder gets tileset,\n"
    "      and the cache also gets what the viewer and the C client ask for. Run it\n"
    "      again to go on.\n"
    "  planetd cache stats|verify|prune [--config FILE] [--cache FILE]\n"
    "      Count or check the cache file, or drop damaged tiles and shrink it.\n"
    "  planetd --help | --version\n"
    "\n"
    "PLANETD_SIMD=baseline|avx2|avx512 caps the instruction set.\n";

static bool command_check(const arguments *given, config *settings, problem *why) {
    for (int k = 0; k < settings->planet_count; k++)
        printf("%s@%s is valid\n", settings->planets[k]->definition->id,
               settings->planets[k]->definition->version);
    return true;
}

// In the order of `flag`.
static const struct option long_options[FLAGS + 1] = {
    {"config", required_argument, nullptr, 'c'}, {"listen", required_argument, nullptr, 'l'},
    {"cache", required_argument, nullptr, 'd'},  {"workers", required_argument, nullptr, 'w'},
    {"watch", no_argument, nullptr, 'W'},        {"output", required_argument, nullptr, 'o'},
    {"levels", required_argument, nullptr, 'L'}, {"region", required_argument, nullptr, 'r'},
    {"tiles", required_argument, nullptr, 't'},  {"shard", required_argument, nullptr, 's'},
    {"dry-run", no_argument, nullptr, 'n'},
};

typedef struct {
    const char *name;
    const char *operand; // what the one operand is, or null
    const char *flags;   // the codes in long_options of the flags that it takes
    command_runner *run;
} command;

static const command commands[] = {
    {.name = "serve", .flags = "cldwW", .run = command_serve},
    {.name = "check", .operand = "FILE", .flags = "", .run = command_check},
    {.name = "get", .operand = "PATH", .flags = "co", .run = command_get},
    {.name = "bake", .operand = "PLANET", .flags = "cdwoLrtsn", .run = command_bake},
    {.name = "cache",
     .operand = "word: stats, verify or prune",
     .flags = "cd",
     .run = command_cache},
};

static bool read_flag(const command *chosen, int code, const char *word, arguments *given,
                      problem *why) {
    if (code == ':')
        return FAIL(why, "%s needs a value", word);
    for (flag k = 0; k < FLAGS; k++) {
        if (long_options[k].val != code)
            continue;
        if (!strchr(chosen->flags, code))
            return FAIL(why, "%s does not take --%s", chosen->name, long_options[k].name);
        if (optarg && (given->flags[k] || !*optarg))
            return FAIL(why, "--%s needs exactly one value", long_options[k].name);
        given->flags[k] = optarg ? optarg : "";
        return true;
    }
    return optopt && word[1] != '-' ? FAIL(why, "unknown option -%c", optopt)
                                    : FAIL(why, "unknown option %s", word);
}

// `words` start with the command's name.
static bool read_arguments(const command *chosen, int count, char **words, arguments *given,
                           problem *why) {
    for (int code; (code = getopt_long(count, words, ":o:", long_options, nullptr)) != -1;)
        if (!read_flag(chosen, code, words[optind - 1], given, why))
            return false;
    if (chosen->operand && optind == count)
        return FAIL(why, "%s needs a %s", chosen->name, chosen->operand);
    if (chosen->operand)
        given->operand = words[optind++];
    if (chosen->run == command_check)
        given->flags[FLAG_CONFIG] = given->operand;
    given->loading.definitions_only = chosen->run == command_cache;
    if (chosen->run == command_bake)
        given->planet = given->operand;
    if (chosen->operand && chosen->run == command_get && !strchr(given->operand, '%'))
        given->planet = url_planet(given->operand);
    return optind == count || FAIL(why, "unexpected argument \"%s\"", words[optind]);
}

static const command *read_command(int count, char **words, arguments *given, problem *why) {
    if (count <= 1) {
        problem_set(why, STATUS_MALFORMED, "a command is needed, such as serve");
        return nullptr;
    }
    for (int k = 0; k < COUNT_OF(commands); k++)
        if (strcmp(words[1], commands[k].name) == 0)
            return read_arguments(&commands[k], count - 1, words + 1, given, why) ? &commands[k]
                                                                                  : nullptr;
    problem_set(why, STATUS_MALFORMED, "unknown command \"%s\"", words[1]);
    return nullptr;
}

static bool has_word(int count, char **words, const char *word) {
    for (int k = 1; k < count; k++)
        if (strcmp(words[k], word) == 0)
            return true;
    return false;
}

int main(int count, char **words) {
    const char *cap = getenv("PLANETD_SIMD");
    if (!pd_simd_cap(cap)) {
        log_line("PLANETD_SIMD must be baseline, avx2 or avx512, not \"%s\"", cap);
        return EXIT_USAGE;
    }
    if (has_word(count, words, "--help") || has_word(count, words, "-h"))
        return fputs(help, stdout) < 0;
    if (has_word(count, words, "--version"))
        return printf("planetd " PLANETD_VERSION " (%s)\n", pd_simd_name()) < 0;

    problem why;
    arguments given = {};
    const command *chosen = read_command(count, words, &given, &why);
    if (!chosen) {
        log_line("%s; see planetd --help", why.detail);
        return EXIT_USAGE;
    }
    if (chosen->run == command_serve)
        reloader_hold_signal();
    signal(SIGXFSZ, SIG_IGN); // a write past the limit on a file's size then just fails
    config settings;
    bool done = load_settings(&given, &settings, &why) && chosen->run(&given, &settings, &why);
    config_release(&settings);
    if (!done)
        log_line("%s", why.detail);
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}
