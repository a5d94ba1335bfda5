// The 64 or 128 registers of a wgmma's sum, as its asm statement spells them.
#pragma once

#define LW_HOLES_FROM_0                                                           \
  "      \"%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, \"\n"           \
  "      \"%13, %14, %15, %16, %17, %18, %19, %20, %21, %22, %23, %24, %25, \"\n" \
  "      \"%26, %27, %28, %29, %30, %31, %32, %33, %34, %35, %36, %37, %38, \"\n" \
  "      \"%39, %40, %41, %42, %43, %44, %45, %46, %47, %48, %49, %50, %51, \"\n" \
  "      \"%52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63\"\n"
#define LW_HOLES_FROM_64                                                                       \
  "      \"%64, %65, %66, %67, %68, %69, %70, %71, %72, %73, %74, %75, %76, \"\n"              \
  "      \"%77, %78, %79, %80, %81, %82, %83, %84, %85, %86, %87, %88, %89, \"\n"              \
  "      \"%90, %91, %92, %93, %94, %95, %96, %97, %98, %99, %100, %101, %102, \"\n"           \
  "      \"%103, %104, %105, %106, %107, %108, %109, %110, %111, %112, %113, %114, %115, \"\n" \
  "      \"%116, %117, %118, %119, %120, %121, %122, %123, %124, %125, %126, %127\"\n"

#define LW_HOLES_128 LW_HOLES_FROM_0
#define LW_HOLES_256 LW_HOLES_FROM_0 "      \", \"\n" LW_HOLES_FROM_64
// Those of the two descriptors, and of the two flags that follow them.
#define LW_DESCRIPTORS_128 "%64, %65"
#define LW_DESCRIPTORS_256 "%128, %129"
#define LW_FLAGS_128 "%66, %67"
#define LW_FLAGS_256 "%130, %131"

// `kind` is the constraint's letter.
#define LW_ONE(kind, n) "\"+" kind "\"(d[" #n "])"
#define LW_FOUR(kind, a, b, c, d) \
  LW_ONE(kind, a) ", " LW_ONE(kind, b) ", " LW_ONE(kind, c) ", " LW_ONE(kind, d)
#define LW_NEXT ",\n        "
#define LW_EIGHT(kind, a, b, c, d, e, f, g, h) \
  LW_FOUR(kind, a, b, c, d) LW_NEXT LW_FOUR(kind, e, f, g, h)
#define LW_REGISTERS_128(kind)                                               \
  LW_EIGHT(kind, 0, 1, 2, 3, 4, 5, 6, 7)                                     \
  LW_NEXT LW_EIGHT(kind, 8, 9, 10, 11, 12, 13, 14, 15)                       \
      LW_NEXT LW_EIGHT(kind, 16, 17, 18, 19, 20, 21, 22, 23)                 \
          LW_NEXT LW_EIGHT(kind, 24, 25, 26, 27, 28, 29, 30, 31)             \
              LW_NEXT LW_EIGHT(kind, 32, 33, 34, 35, 36, 37, 38, 39)         \
                  LW_NEXT LW_EIGHT(kind, 40, 41, 42, 43, 44, 45, 46, 47)     \
                      LW_NEXT LW_EIGHT(kind, 48, 49, 50, 51, 52, 53, 54, 55) \
                          LW_NEXT LW_EIGHT(kind, 56, 57, 58, 59, 60, 61, 62, 63)
#define LW_REGISTERS_256(kind)                                                           \
  LW_REGISTERS_128(kind)                                                                 \
  LW_NEXT LW_EIGHT(kind, 64, 65, 66, 67, 68, 69, 70, 71)                                 \
      LW_NEXT LW_EIGHT(kind, 72, 73, 74, 75, 76, 77, 78, 79)                             \
          LW_NEXT LW_EIGHT(kind, 80, 81, 82, 83, 84, 85, 86, 87)                         \
              LW_NEXT LW_EIGHT(kind, 88, 89, 90, 91, 92, 93, 94, 95)                     \
                  LW_NEXT LW_EIGHT(kind, 96, 97, 98, 99, 100, 101, 102, 103)             \
                      LW_NEXT LW_EIGHT(kind, 104, 105, 106, 107, 108, 109, 110, 111)     \
                          LW_NEXT LW_EIGHT(kind, 112, 113, 114, 115, 116, 117, 118, 119) \
                              LW_NEXT LW_EIGHT(kind, 120, 121, 122, 123, 124, 125, 126, 127)
