// It lies beside the source, but is not the one that bias.h includes.
#define UNIT 5
