#include "report/escape.h"

#include "common/memory.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

typedef struct Letter {
  uint32_t code;
  char bytes[5];
} Letter;

static bool continues(char byte) { return (byte & 0xC0) == 0x80; }

static Letter take_letter(const char **text) {
  Letter letter = {.code = (unsigned char)**text, .bytes = {**text}};
  int length = 1;
  for (++*text; letter.code >= 0xC0 && length < 4 && continues(**text); ++*text)
    letter.bytes[length++] = **text;
  if (length > 1) letter.code &= 0x7FU >> length;
  for (int i = 1; i < length; i++) letter.code = letter.code << 6 | (letter.bytes[i] & 0x3F);
  const bool control = letter.code < ' ' || (letter.code >= 0x7F && letter.code < 0xA0) ||
                       letter.code == 0xFFFE || letter.code == 0xFFFF;
  return control ? (Letter){' ', " "} : letter;
}

static bool is_one_of(Letter letter, const char *letters) {
  return letter.code < 0x80 && strchr(letters, (int)letter.code);
}

size_t text_width(const char *text) {
  size_t width = 0;
  for (; *text; text++) width += !continues(*text);
  return width;
}

void put_plain(FILE *stream, const char *text) {
  while (*text) {
    const Letter letter = take_letter(&text);
    fputs(letter.bytes, stream);
  }
}

/* Whether the mark at `at` would begin a list, a quotation or a rule, or end a heading. */
static bool shapes_block(const char *text, const char *at) {
  if (strchr("-+=>", *at)) return at == text + strspn(text, " ");
  return strchr(".)", *at) && at > text && at == text + strspn(text, "0123456789") && at[1] == ' ';
}

void put_markdown(FILE *stream, const char *text) {
  for (const char *next = text; *next;) {
    const char *at = next;
    const Letter letter = take_letter(&next);
    /* An underscore within a word is no emphasis, and a bracket alone is no link. */
    const bool inner = at > text && isalnum((unsigned char)at[-1]) && isalnum((unsigned char)*next);
    if (is_one_of(letter, "\\`*|~$&#<") || (letter.code == '_' && !inner) ||
        (letter.code == '[' && !isdigit((unsigned char)*next)) ||
        (at > text && at[-1] == ']' && is_one_of(letter, "(:")) || shapes_block(text, at))
      fputc('\\', stream);
    fputs(letter.bytes, stream);
  }
}

void put_markup(FILE *stream, const char *text) {
  while (*text) {
    const Letter letter = take_letter(&text);
    if (is_one_of(letter, "&<>\"'"))
      fprintf(stream, "&#%u;", letter.code);
    else
      fputs(letter.bytes, stream);
  }
}

static const char *latex_spelling(const char *letter) {
  static const char *const SPELLINGS[][2] = {
      {"\\", "\\textbackslash{}"},
      {"^", "\\textasciicircum{}"},
      {"~", "\\textasciitilde{}"},
      {"<", "\\textless{}"},
      {">", "\\textgreater{}"},
      {"|", "\\textbar{}"},
      {"`", "\\texttt{\\char18}"},
      {"\"", "\\texttt{\\char34}"},
      {"$", "\\texttt{\\char36}"},
      {"[", "{[}"},
      {"*", "{*}"},
      {"-", "{-}{}"},
      {"τ", "$\\tau$"},
      {"×", "$\\times$"},
      {"−", "$-$"},
      {"∞", "$\\infty$"},
      {"†", "$\\dagger$"},
      {"‡", "$\\ddagger$"},
      {"–", "--"},
      {"“", "``"},
      {"”", "''"},
  };
  for (size_t i = 0; i < COUNT_OF(SPELLINGS); i++)
    if (!strcmp(SPELLINGS[i][0], letter)) return SPELLINGS[i][1];
  return NULL;
}

void put_latex(FILE *stream, const char *text) {
  static const char ACCENTED[] = "ÀÁÂÃÄÅÆÇÈÉÊËÌÍÎÏÑÒÓÔÕÖØÙÚÛÜÝßàáâãäåæçèéêëìíîïñòóôõöøùúûüýÿ"
                                 "ĆćČčĎďĚěĞğİıŁłŃńŇňŐőŒœŘřŚśŞşŠšŤťŮůŰűŹźŻżŽž";
  while (*text) {
    const Letter letter = take_letter(&text);
    /* A hyphen needs care only where it would join the next into a dash. */
    const char *spelling = letter.code == '-' && *text != '-' ? "-" : latex_spelling(letter.bytes);
    if (spelling)
      fputs(spelling, stream);
    else if (is_one_of(letter, "#%&_{}"))
      fprintf(stream, "\\%s", letter.bytes);
    else if (letter.code < 0x80 || strstr(ACCENTED, letter.bytes))
      fputs(letter.bytes, stream);
    else
      fprintf(stream, "{\\scriptsize U+%04X}", letter.code);
  }
}

void put_csv(FILE *stream, const char *text) {
  const char first = text[strspn(text, " \t\r\n")];
  fputs(first && strchr("=+-@", first) ? "\"'" : "\"", stream);
  for (; *text; text++) {
    if (*text == '"') fputc('"', stream);
    fputc(*text, stream);
  }
  fputc('"', stream);
}

/* Latin, Greek, Cyrillic, and the signs that reports use. */
static bool is_in_common_fonts(Letter letter) {
  return letter.code < 0x250 || (letter.code >= 0x391 && letter.code < 0x460) ||
         strstr("−–“”", letter.bytes);
}

static void put_gnuplot_string(FILE *stream, const char *text, GnuplotUse use, bool spell_rare) {
  fputc('"', stream);
  while (*text) {
    const Letter letter = take_letter(&text);
    /* Octal escapes are read after commands in backquotes and macros have been expanded. One that
     * starts with 0 has four digits, and with three would swallow the 1 of "$1". */
    if (is_one_of(letter, "\\\"'`@$#;{}"))
      fprintf(stream, "\\%04o", letter.code);
    else if (spell_rare && !is_in_common_fonts(letter))
      fprintf(stream, "[U+%04X]", letter.code);
    else
      fputs(letter.bytes, stream);
    if (letter.code == '%' && use == GNUPLOT_TIC) fputc('%', stream);
    /* gnuplot would pass "&#x" on to SVG as an entity, and read "\U+" as a code point. */
    if ((letter.code == '&' && *text == '#') || (letter.code == '\\' && *text == 'U'))
      fputs("\u200B", stream);
  }
  fputc('"', stream);
}

size_t gnuplot_width(const char *text) {
  size_t width = 0;
  while (*text) width += is_in_common_fonts(take_letter(&text)) ? 1 : sizeof "[U+12345]";
  return width;
}

/* In PDF and PNG, gnuplot 5 draws a letter that no font has as a box across the whole plot. */
void put_gnuplot(FILE *stream, const char *text, GnuplotUse use) {
  const bool rare = gnuplot_width(text) > text_width(text);
  if (rare) fputs("''.(format eq 'svg' ? ", stream);
  put_gnuplot_string(stream, text, use, false);
  if (!rare) return;
  fputs(" : ", stream);
  put_gnuplot_string(stream, text, use, true);
  fputc(')', stream);
}
