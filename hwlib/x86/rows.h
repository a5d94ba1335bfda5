// The register file of this width, and the rows that fill it.

#define LW_FILE PICK(xmm, ymm, zmm)
#define LW_ROW(type, spelling) lw::row<LW_FILE, type, LW_BITS / 8 / sizeof(type), LW_TEXT(spelling)>

constexpr lw::memory LW_FILE{.registers = LW_REGISTERS};
using F32 = LW_ROW(float, PS);
using F64 = LW_ROW(double, PD);
using I64 = LW_ROW(long long, PI);
using U64 = LW_ROW(unsigned long long, PI);
using I32 = LW_ROW(int, PI);
using U32 = LW_ROW(unsigned, PI);
using I16 = LW_ROW(short, PI);
using U16 = LW_ROW(unsigned short, PI);
using I8 = LW_ROW(signed char, PI);
using U8 = LW_ROW(unsigned char, PI);
