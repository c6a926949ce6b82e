#pragma once

#ifdef _WIN32
#define SHAHMAT_HIDDEN
#else
#define SHAHMAT_HIDDEN [[gnu::visibility("hidden")]]
#endif

#ifdef _WIN32
#define SHAHMAT_READ_ONLY(data) ".section .rdata, \"dr\"\n" data ".text"
#elif defined(__APPLE__)
#define SHAHMAT_READ_ONLY(data) ".const\n" data ".text"
#else
#define SHAHMAT_READ_ONLY(data) ".pushsection .rodata\n" data ".popsection"
#endif

// Puts a file into the program, from name_begin to name_end. FILE is a macro of
// cmake/embed_file.cmake.
// clang-format off
#define SHAHMAT_EMBED(name, FILE)                                                    \
  asm(SHAHMAT_READ_ONLY("/* " FILE##_HASH " */\n"                                    \
                        #name "_begin:\n.incbin \"" FILE "\"\n" #name "_end:\n"));   \
  extern "C" SHAHMAT_HIDDEN const char name##_begin[] asm(#name "_begin"),           \
      name##_end[] asm(#name "_end")
// clang-format on
