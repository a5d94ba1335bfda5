// The routines of the SME procedure call standard that Clang's code for this target calls. Older
// runtimes, such as GCC 12's, lack them. They keep the registers that the standard says they must.
#include <sys/auxv.h>

// NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables): set once, before main
__attribute__((used)) static char has_sve;

__attribute__((constructor(101))) static void detect_sve(void) {
  has_sve = (getauxval(AT_HWCAP) & HWCAP_SVE) != 0;
}

__asm__(
    "  .text\n"
    "  .arch_extension sve\n"
    "  .balign 4\n"
    // Saves the rows of ZA that a caller has left dormant to the buffer that TPIDR2_EL0 describes.
    "  .weak __arm_tpidr2_save\n"
    "  .type __arm_tpidr2_save, %function\n"
    "  .variant_pcs __arm_tpidr2_save\n"
    "__arm_tpidr2_save:\n"
    "  mrs x16, TPIDR2_EL0\n"
    "  cbz x16, 2f\n"
    "  ldr x14, [x16, #8]\n"
    "  lsr x15, x14, #16\n"  // The six bytes after the count of rows are reserved.
    "  cbnz x15, 3f\n"
    "  ldr x16, [x16]\n"
    "  cbz x16, 2f\n"
    "  cbz x14, 2f\n"
    "1:\n"
    "  str za[w15, 0], [x16]\n"
    "  addsvl x16, x16, #1\n"
    "  add w15, w15, #1\n"
    "  cmp w15, w14\n"
    "  b.ne 1b\n"
    "2:\n"
    "  ret\n"
    "3:\n"
    "  brk #1\n"

    // Loads them again from the block that x0 points to, after a callee has had to save them.
    "  .weak __arm_tpidr2_restore\n"
    "  .type __arm_tpidr2_restore, %function\n"
    "  .variant_pcs __arm_tpidr2_restore\n"
    "__arm_tpidr2_restore:\n"
    "  mrs x14, TPIDR2_EL0\n"
    "  cbnz x14, 3b\n"
    "  ldr x14, [x0, #8]\n"
    "  lsr x15, x14, #16\n"
    "  cbnz x15, 3b\n"
    "  ldr x16, [x0]\n"
    "  cbz x16, 2b\n"
    "  cbz x14, 2b\n"
    "1:\n"
    "  ldr za[w15, 0], [x16]\n"
    "  addsvl x16, x16, #1\n"
    "  add w15, w15, #1\n"
    "  cmp w15, w14\n"
    "  b.ne 1b\n"
    "  ret\n"

    // The vector length in 64-bit granules, or 0 if there are no scalable vectors in this mode.
    "  .weak __arm_get_current_vg\n"
    "  .type __arm_get_current_vg, %function\n"
    "  .variant_pcs __arm_get_current_vg\n"
    "__arm_get_current_vg:\n"
    "  mrs x16, SVCR\n"
    "  adrp x0, has_sve\n"
    "  ldrb w0, [x0, :lo12:has_sve]\n"
    "  and x16, x16, #1\n"
    "  orr x0, x0, x16\n"
    "  cbz x0, 4f\n"
    "  cntd x0\n"
    "4:\n"
    "  ret\n");
