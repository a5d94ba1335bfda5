#define HAS_PREFIX
