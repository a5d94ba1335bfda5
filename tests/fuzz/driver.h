// Built with each compiled sample: runs both versions on the interpreter's trials.
#pragma once

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <initializer_list>
#include <type_traits>

template <class T>
T from_word(std::int64_t word) {
  T value;
  std::memcpy(&value, &word, sizeof value);
  return value;
}

template <class Result, class... Parameters>
std::int64_t call_with(Result (*function)(Parameters...), const std::int64_t* words) {
  // Only braces fix the order of evaluation.
  struct Call {
    std::int64_t result = 0;
    explicit Call(Result (*callee)(Parameters...), Parameters... arguments) {
      if constexpr (std::is_void_v<Result>) {
        callee(arguments...);
      } else {
        const Result value = callee(arguments...);
        std::memcpy(&result, &value, sizeof value);
      }
    }
  };
  return Call{function, from_word<Parameters>(*words++)...}.result;
}

template <auto Function>
std::int64_t call(const std::int64_t* words) {
  return call_with(Function, words);
}

struct Versions {
  const char* name;
  std::int64_t (*original)(const std::int64_t*);
  std::int64_t (*scheduled)(const std::int64_t*);
};

inline std::int64_t next_number(std::FILE* file) {
  long long number = -1;
  return std::fscanf(file, "%lld", &number) == 1 ? number : -1;
}

struct ElementType {
  std::int64_t bytes = 0;
  bool is_float = false;

  static ElementType read(std::FILE* file) { return {next_number(file), next_number(file) != 0}; }

  bool agree(std::int64_t a, std::int64_t b, bool zero_has_sign) const {
    if (std::memcmp(&a, &b, bytes) == 0) return true;
    const double x = bytes == 4 ? from_word<float>(a) : from_word<double>(a);
    const double y = bytes == 4 ? from_word<float>(b) : from_word<double>(b);
    return is_float && ((x != x && y != y) || (x == y && !zero_has_sign));
  }
};

/// Runs the trial at the file's position. False if a result is not the one that it gives.
inline bool run_trial(std::FILE* file, std::int64_t (*function)(const std::int64_t*)) {
  constexpr int kMostArguments = 32;
  struct Object {
    ElementType type;
    std::int64_t count = 0;
    char* memory = nullptr;
    std::int64_t* wanted = nullptr;
  } objects[kMostArguments];
  std::int64_t words[kMostArguments];
  const bool zero_has_sign = next_number(file) != 0;
  const std::int64_t count = next_number(file);
  for (std::int64_t i = 0; i < count; ++i) {
    char kind[8];
    if (std::fscanf(file, "%7s", kind) != 1) return false;
    if (std::strcmp(kind, "array") != 0) {
      words[i] = next_number(file);
      if (std::strcmp(kind, "alias") == 0) words[i] = words[words[i]] + next_number(file);
      continue;
    }
    Object& object = objects[i];
    object.type = ElementType::read(file);
    const std::int64_t bytes = object.type.bytes;
    const std::int64_t start = next_number(file);
    object.count = next_number(file);
    object.memory = static_cast<char*>(std::malloc(object.count * bytes));
    object.wanted = new std::int64_t[object.count];
    for (std::int64_t at = 0; at < object.count; ++at) {
      const std::int64_t bits = next_number(file);
      std::memcpy(object.memory + at * bytes, &bits, bytes);
      object.wanted[at] = next_number(file);
    }
    words[i] = reinterpret_cast<std::int64_t>(object.memory + start * bytes);
  }
  const ElementType result = ElementType::read(file);
  bool agrees = result.agree(function(words), next_number(file), zero_has_sign);
  for (const Object& object : objects) {
    for (std::int64_t at = 0; at < object.count; ++at) {
      std::int64_t bits = 0;
      std::memcpy(&bits, object.memory + at * object.type.bytes, object.type.bytes);
      agrees = agrees && object.type.agree(bits, object.wanted[at], zero_has_sign);
    }
    std::free(object.memory);
    delete[] object.wanted;
  }
  if (!agrees) std::printf("with %lld, %lld, ...: ", (long long)words[0], (long long)words[1]);
  return agrees;
}

inline int run_trials(const char* path, std::initializer_list<Versions> kernels) {
  std::FILE* file = std::fopen(path, "r");
  for (std::int64_t number = 0; (number = next_number(file)) >= 0;) {
    const Versions& kernel = kernels.begin()[number];
    const long position = std::ftell(file);
    for (const auto version : {kernel.original, kernel.scheduled}) {
      std::fseek(file, position, SEEK_SET);
      if (run_trial(file, version)) continue;
      std::printf("the %s %s differs from the interpreter\n",
                  version == kernel.original ? "original" : "scheduled", kernel.name);
      return 1;
    }
  }
  return 0;
}
