// JSON Schemas, made from the same tables that the readers use.
#ifndef SCHEMA_H
#define SCHEMA_H

#include "server/base/setting.h"

// Of one value. `row` is not SETTING_OTHER.
void schema_of_setting(const setting *row, const char *key, buffer *out);

// Of a config, or of one planet's file.
void schema_of_config(buffer *out);

#endif
