/* Reads the MessagePack metadata in AMD's code objects. What is absent or damaged comes back as zeros. */
#ifndef GWCC_CODE_OBJECT_H
#define GWCC_CODE_OBJECT_H

#include "elf_reader.h"

/* A metadata value is the span that starts with it. */
byte_span code_object_metadata(byte_span file);
byte_span code_object_kernel(byte_span file, const char *name);
byte_span metadata_member(byte_span map, const char *key);
byte_span metadata_element(byte_span array, size_t index);
uint32_t metadata_number(byte_span value);
byte_span metadata_text(byte_span value);

#endif
