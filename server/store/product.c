#include "server/store/product.h"

#include "server/base/attempt.h"
#include "server/base/deflate.h"

static blob *keep(const product *p, buffer *content) {
    product_space *space = p->space;
    bool crowded = *space->in_memory + content->size > space->memory_limit;
    if (content->size == 0 || (content->size <= MAX_IN_MEMORY && !crowded))
        return blob_adopt(content, space->in_memory);
    bool room = space->spooled + content->size <= MAX_SPOOLED;
    blob *spooled = room ? blob_spool(content, &space->spooled) : NULL;
    space->spool_failing = !spooled;
    return spooled ? spooled : blob_adopt(content, space->in_memory);
}

void product_adopt(product *p, buffer *plain) {
    p->forms[FORM_PLAIN] = keep(p, plain);
}

typedef struct {
    const product *from;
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

static blob *convert(const product *p, void (*work)(void *context), arena *scratch, problem *why) {
    conversion c = {.from = p, .scratch = scratch};
    if (!attempt_run((attempt){.work = work, .context = &c}, why))
        return NULL;
    if (!c.damaged)
        return keep(p, &c.out);
    deallocate(c.out.bytes);
    problem_set(why, STATUS_UNAVAILABLE, "the cached copy does not inflate");
    return NULL;
}

bool product_make_record(product *p, arena *scratch, problem *why) {
    if (p->record)
        return true;
    p->record = convert(p, to_record, scratch, why);
    if (!p->record)
        return false;
    const blob *plain = p->forms[FORM_PLAIN];
    p->record->plain_size = plain->size;
    p->record->crc = crc_of(plain->bytes, plain->size);
    return true;
}

bool product_make(product *p, form wanted, arena *scratch, problem *why) {
    if (product_make_record(p, scratch, why))
        p->forms[wanted] = convert(p, wanted == FORM_GZIP ? to_gzip : to_plain, scratch, why);
    return p->forms[wanted];
}

void product_release(product *p) {
    for (int f = 0; f < FORMS; f++)
        blob_release(p->forms[f]);
    blob_release(p->record);
}
