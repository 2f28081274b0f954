// A program that prints the line of each check that fails. `note` collects events, which `noted` compares and forgets.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(...) ((__VA_ARGS__) ? 0 : printf("line %d fails\n", __LINE__))

static char notes[256];
static void note(char event) { notes[strlen(notes)] = event; }
static bool noted(const char *expected) {
  bool is_same = strcmp(notes, expected) == 0;
  if (!is_same) printf("noted %s\n", notes);
  memset(notes, 0, sizeof notes);
  return is_same;
}

// It notes its letter when it is made, and the capital when it is destroyed.
struct Noisy {
  char letter;
  Noisy(char letter = 'n') : letter(letter) { note(letter); }
  Noisy(const Noisy &other) : letter(other.letter) { note('+'); }
  ~Noisy() { note(letter - 'a' + 'A'); }
};
