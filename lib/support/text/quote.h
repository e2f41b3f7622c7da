// Users' text, made safe for the place that it is written to.
#pragma once

#include "support/containers/buffer.h"

// As one word of a shell command, quoted only if it has to be. The caller frees it.
char *quote_for_shell(const char *word);

// The same for a command that is shown to the user. Control characters are spelled out, in the
// $'...' form of bash and zsh.
char *quote_for_typing(const char *word);

// With U+FFFD for each byte that is not UTF-8. The caller frees it.
char *quote_as_utf8(const char *text);

// The same, and for control characters too, which a terminal would obey.
char *quote_for_terminal(const char *text);
