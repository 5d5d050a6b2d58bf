// Converts a job's result between its encodings, and keeps each in memory or in a temporary file.
#include "server/store/job_result.h"

#include "server/base/attempt.h"
#include "server/base/deflate.h"

// Takes over the buffer. The bytes stay in memory if they fit there, or if no file can be written.
static blob *make_blob(const job_result *result, buffer *content) {
    result_storage *storage = result->storage;
    bool memory_is_full = *storage->in_memory + content->size > storage->memory_limit;
    if (content->size == 0 || (content->size <= MAX_IN_MEMORY && !memory_is_full))
        return blob_adopt(content, storage->in_memory);
    bool room = storage->spooled + content->size <= MAX_SPOOLED;
    blob *spooled = room ? blob_spool(content, &storage->spooled) : nullptr;
    storage->spool_failing = !spooled;
    return spooled ? spooled : blob_adopt(content, storage->in_memory);
}

void job_result_adopt(job_result *result, buffer *plain) {
    result->forms[FORM_PLAIN] = make_blob(result, plain);
}

typedef struct {
    const job_result *from;
    arena *scratch;
    buffer out;
    bool damaged;
} conversion;

static void to_record(void *context) {
    conversion *c = context;
    const blob *plain = c->from->forms[FORM_PLAIN];
    deflate_zlib(plain->bytes, plain->size,
                 c->from->compressible ? DEFLATE_REPEATS : DEFLATE_STORED, &c->out, c->scratch);
}

static void to_gzip(void *context) {
    conversion *c = context;
    const blob *record = c->from->record;
    zlib_to_gzip(record->bytes, record->size, record->crc, record->plain_size, &c->out);
}

static void to_plain(void *context) {
    conversion *c = context;
    const blob *record = c->from->record;
    void *plain = buffer_extend(&c->out, record->plain_size);
    c->damaged = !inflate_zlib(record->bytes, record->size, plain, record->plain_size, c->scratch);
}

static blob *convert(const job_result *result, void (*work)(void *context), arena *scratch,
                     problem *why) {
    conversion c = {.from = result, .scratch = scratch};
    if (!attempt_run((attempt){.work = work, .context = &c}, why))
        return nullptr;
    if (!c.damaged)
        return make_blob(result, &c.out);
    deallocate(c.out.bytes);
    problem_set(why, STATUS_UNAVAILABLE, "the cached copy does not inflate");
    return nullptr;
}

bool job_result_make_record(job_result *result, arena *scratch, problem *why) {
    if (result->record)
        return true;
    result->record = convert(result, to_record, scratch, why);
    if (!result->record)
        return false;
    const blob *plain = result->forms[FORM_PLAIN];
    result->record->plain_size = plain->size;
    result->record->crc = crc_of(plain->bytes, plain->size);
    return true;
}

bool job_result_make(job_result *result, form wanted, arena *scratch, problem *why) {
    if (job_result_make_record(result, scratch, why))
        result->forms[wanted] =
            convert(result, wanted == FORM_GZIP ? to_gzip : to_plain, scratch, why);
    return result->forms[wanted];
}

void job_result_release(job_result *result) {
    for (int f = 0; f < FORMS; f++)
        blob_release(result->forms[f]);
    blob_release(result->record);
}
