#include "server/store/product.h"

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

blob *product_record(product *p, arena *scratch) {
    if (p->record)
        return p->record;
    const blob *plain = p->forms[FORM_PLAIN];
    buffer stream = {0};
    deflate_zlib(plain->bytes, plain->size, p->compressible ? DEFLATE_REPEATS : DEFLATE_STORED,
                 &stream, scratch);
    p->record = keep(p, &stream);
    p->record->plain_size = plain->size;
    p->record->crc = crc_of(plain->bytes, plain->size);
    return p->record;
}

bool product_make(product *p, form wanted, arena *scratch) {
    const blob *record = product_record(p, scratch);
    buffer body = {0};
    bool sound = true;
    if (wanted == FORM_GZIP)
        zlib_to_gzip(record->bytes, record->size, record->crc, record->plain_size, &body);
    else
        sound = inflate_zlib(record->bytes, record->size, buffer_extend(&body, record->plain_size),
                             record->plain_size, scratch);
    p->forms[wanted] = keep(p, &body);
    return sound;
}

void product_release(product *p) {
    for (int f = 0; f < FORMS; f++)
        blob_release(p->forms[f]);
    blob_release(p->record);
}
