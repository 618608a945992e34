/*
 * Stands in for the worker, as hrr-replay's --loader, so that a test can say what each pass finds.
 * PASS_0, PASS_1 and so on hold a letter for each call. Each pass adds a line to the file `passes`.
 */
#include "playback/history.h"
#include "playback/report_store.h"

#include <stdio.h>
#include <stdlib.h>

static void act(struct hrr_report *report, char letter, uint64_t index)
{
    struct hrr_finding finding = {.index = index, .text = "as scripted"};

    switch (letter) {
    case 'a':
        hrr_report_ask_again(report);
        return;
    case 'i':
        hrr_report_supplied(report, 1000);
        return;
    case 'k':
        abort();
    case 'm':
        hrr_report_check(report, false, 1);
        finding.section = HRR_SECTION_MISMATCH;
        break;
    case 's':
        finding.section = HRR_SECTION_SUSPECT;
        break;
    case 'd':
        finding.section = HRR_SECTION_DOUBT;
        break;
    default:
        hrr_report_check(report, true, 1);
        return;
    }
    hrr_report_add(report, &finding);
}

static bool describe_pass(struct hrr_report *report)
{
    const struct hrr_pass *pass = hrr_report_pass(report);
    char digit = (char)('0' + pass->number);
    struct hrr_buffer digits = {0};
    FILE *file = fopen("passes", "a");

    if (!file)
        return false;
    hrr_history_add(report, "digits", &digit, 1);
    hrr_history_add(report, "other", "?", 1);
    hrr_history_read(report, "digits", &digits);
    fprintf(file, "[%s]%s%s%s%s\n", hrr_buffer_text(&digits), pass->is_plain ? " plain" : "",
            pass->is_quiet ? " quiet" : "", pass->is_final ? " final" : "",
            pass->follows_clean_pass ? " clean" : "");
    hrr_buffer_free(&digits);
    fprintf(stderr, "output of pass %c\n", digit);
    return fclose(file) == 0;
}

int main(int argc, char **argv)
{
    struct hrr_report *report =
        argc > 2 ? hrr_report_open((int)strtol(argv[2], NULL, 10), NULL) : NULL;
    const char *script;
    char variable[16];

    if (!report || !describe_pass(report))
        return EXIT_FAILURE;
    snprintf(variable, sizeof variable, "PASS_%u", hrr_report_pass(report)->number);
    script = getenv(variable);
    report->store->progress.stage = HRR_STAGE_REPLAYING;
    for (size_t i = 0; script && script[i]; i++)
        act(report, script[i], i);
    for (size_t i = 0; i < HRR_API_COUNT; i++) {
        if (report->store->assignment.uses_end[i] > report->store->progress.calls)
            report->store->progress.calls = report->store->assignment.uses_end[i];
    }
    report->store->progress.stage = HRR_STAGE_FINISHED;
    hrr_report_close(report);
    return EXIT_SUCCESS;
}
