// JSON Schemas, made from the same tables that the readers use.
#ifndef SCHEMA_H
#define SCHEMA_H

#include "server/base/setting.h"

// Writes the schema of one value under `key`. `row` must not be SETTING_OTHER.
void schema_of_setting(const setting *row, const char *key, buffer *out);

// Writes the schema that accepts a config or one planet's file.
void schema_of_config(buffer *out);

#endif
