// The live page: one document, with its scripts inside.
#pragma once

// The caller frees it.
char *live_page(void);
