#include "src/draw/markup.h"

#include <stdio.h>
#include <string.h>

#include "src/error.h"

enum { MOST_DEPTH = 8 /* of braces; what lies deeper is left as it is */ };

/* Pairs of a name and its symbol, separated by spaces. #left and #right have an empty symbol. */
static const char SYMBOLS[] =
    "#alpha α #beta β #gamma γ #delta δ #epsilon ϵ #varepsilon ε #zeta ζ #eta η #theta θ "
    "#vartheta ϑ #iota ι #kappa κ #lambda λ #mu μ #nu ν #xi ξ #omicron ο #pi π #rho ρ #sigma σ "
    "#varsigma ς #tau τ #upsilon υ #phi ϕ #varphi φ #chi χ #psi ψ #omega ω #Alpha Α #Beta Β "
    "#Gamma Γ #Delta Δ #Epsilon Ε #Zeta Ζ #Eta Η #Theta Θ #Iota Ι #Kappa Κ #Lambda Λ #Mu Μ #Nu Ν "
    "#Xi Ξ #Omicron Ο #Pi Π #Rho Ρ #Sigma Σ #Tau Τ #Upsilon Υ #varUpsilon ϒ #Phi Φ #Chi Χ #Psi Ψ "
    "#Omega Ω #pm ± #mp ∓ #plus + #minus − #times × #divide ÷ #upoint · #bullet • #circ ° #leq ≤ "
    "#geq ≥ #neq ≠ #approx ≈ #sim ∼ #equiv ≡ #propto ∝ #infty ∞ #partial ∂ #nabla ∇ #sum ∑ "
    "#prod ∏ #int ∫ #perp ⊥ #parallel ∥ #oplus ⊕ #otimes ⊗ #odot ⊙ #hbar ħ #ell ℓ #LT ⟨ #GT ⟩ "
    "#cbar | #void8 | #rightarrow → #leftarrow ← #leftrightarrow ↔ #Rightarrow ⇒ #Leftarrow ⇐ "
    "#uparrow ↑ #downarrow ↓ #AA Å #left  #right  ";

/* Commands with arguments in braces. In a form, "%" stands for the next argument, and "(" for the
 * next argument in parentheses if it needs them. */
static const struct {
    const char *name, *form;
} COMMANDS[] = {{"#sqrt", "√("},     {"#frac", "(/("},    {"#splitline", "% %"},
                {"#bar", "%\u0304"}, {"#hat", "%\u0302"}, {"#tilde", "%\u0303"},
                {"#dot", "%\u0307"}, {"#vec", "%\u20d7"}, {"#slash", "%\u0338"},
                {"#it", "%"},        {"#bf", "%"},        {"#font", "%"},
                {"#color", "%"},     {"#scale", "%"},     {"#kern", "%"},
                {"#lower", "%"},     {"#mbox", "%"},      {"_", "_("},
                {"^", "^("}};

typedef struct span {
    const char *at, *end;
} span;

static void append(hk_plain *plain, const char *bytes, size_t n) {
    size_t length = strlen(plain->text);
    snprintf(plain->text + length, sizeof plain->text - length, "%.*s", (int)n, bytes);
}

static bool take_word(span *rest, const char *word, size_t length) {
    bool found = length <= (size_t)(rest->end - rest->at) && memcmp(rest->at, word, length) == 0;
    rest->at += found ? length : 0;
    return found;
}

/* Takes a group that opens with brackets[0], up to the matching brackets[1]. */
static bool take_group(span *rest, const char *brackets, span *inside) {
    size_t depth = 0;
    for (const char *c = rest->at; c < rest->end && *rest->at == brackets[0]; c++) {
        depth += (size_t)((*c == brackets[0]) - (*c == brackets[1]));
        if (depth == 0) {
            *inside = (span){rest->at + 1, c};
            rest->at = c + 1;
            return true;
        }
    }
    return false;
}

static bool is_lower(span rest, size_t i) {
    return i < (size_t)(rest.end - rest.at) && rest.at[i] >= 'a' && rest.at[i] <= 'z';
}

/* Takes the longest name that matches, since ROOT needs no separator after one, as in "#DeltaR".
 * But a short name before two lower-case letters is an ordinary word: "#muons", "#leftover". */
static bool take_symbol(span *rest, hk_plain *plain) {
    span best = *rest;
    const char *symbol = NULL;
    for (const char *name = SYMBOLS; *rest->at == '#' && name; name = strchr(name + 1, '#')) {
        size_t length = strcspn(name, " ");
        span after = *rest;
        if (!take_word(&after, name, length) || after.at <= best.at)
            continue;
        bool is_short = length <= strlen("#eta") || name[length + 1] == ' ';
        if (is_short && is_lower(after, 0) && is_lower(after, 1))
            continue;
        best = after;
        symbol = name + length + 1;
    }
    if (symbol)
        append(plain, symbol, strcspn(symbol, " "));
    *rest = best;
    return symbol;
}

/* Unicode has superscripts and subscripts for digits and signs, but not for every letter. */
static bool append_small(hk_plain *plain, char script, span inside) {
    static const char KNOWN[] = "0123456789+-";
    static const char *const RAISED[] = {"⁰", "¹", "²", "³", "⁴", "⁵",
                                         "⁶", "⁷", "⁸", "⁹", "⁺", "⁻"};
    static const char *const LOWERED[] = {"₀", "₁", "₂", "₃", "₄", "₅",
                                          "₆", "₇", "₈", "₉", "₊", "₋"};
    if (script == '#' || inside.at + strspn(inside.at, KNOWN) != inside.end)
        return false;
    for (const char *c = inside.at; c < inside.end; c++) {
        const char *small = (script == '^' ? RAISED : LOWERED)[strchr(KNOWN, *c) - KNOWN];
        append(plain, small, strlen(small));
    }
    return true;
}

static void translate(span rest, int depth, hk_plain *plain);

static void append_argument(hk_plain *plain, span argument, bool guarded, int depth) {
    hk_plain inner = {""};
    translate(argument, depth + 1, &inner);
    guarded &= strpbrk(inner.text, " +-/,") != NULL;
    append(plain, "(", guarded);
    append(plain, inner.text, strlen(inner.text));
    append(plain, ")", guarded);
}

static bool take_command(span *rest, const char *name, const char *form, int depth,
                         hk_plain *plain) {
    span after = *rest, option, arguments[2] = {0};
    if (!take_word(&after, name, strlen(name)))
        return false;
    if (*name == '#' && strcmp(name, "#sqrt") != 0) /* such as a font's number */
        take_group(&after, "[]", &option);
    size_t n = 0;
    for (const char *c = form; *c; c++)
        if (strchr("%(", *c) && !take_group(&after, "{}", &arguments[n++]))
            return false;
    *rest = after;
    if (n && append_small(plain, *name, arguments[0]))
        return true;
    for (const span *next = arguments; *form; form++)
        if (strchr("%(", *form))
            append_argument(plain, *next++, *form == '(', depth);
        else
            append(plain, form, 1);
    return true;
}

static bool take_markup(span *rest, int depth, hk_plain *plain) {
    for (size_t i = 0; i < sizeof COMMANDS / sizeof *COMMANDS; i++)
        if (take_command(rest, COMMANDS[i].name, COMMANDS[i].form, depth, plain))
            return true;
    /* An empty group only carries a script, as in {}^{40}Ca. */
    bool carrier = strncmp(rest->at, "{}^{", 4) == 0 || strncmp(rest->at, "{}_{", 4) == 0;
    return (carrier && take_word(rest, "{}", 2)) || take_symbol(rest, plain);
}

static void translate(span rest, int depth, hk_plain *plain) {
    while (rest.at < rest.end)
        if (depth == MOST_DEPTH || !strchr("#_^{", *rest.at) || !take_markup(&rest, depth, plain))
            append(plain, rest.at++, 1);
}

hk_plain hk_plain_text(const char *markup) {
    hk_plain plain = {""};
    translate((span){markup, markup + strnlen(markup, sizeof plain.text)}, 0, &plain);
    return plain;
}

hist_status hist_plain_text(const char *markup, char *text, size_t size) {
    HK_TRY(hk_given(markup));
    HK_TRY(hk_given(text));
    size_t length = (size_t)snprintf(text, size, "%s", hk_plain_text(markup).text);
    if (length >= size)
        return hk_fail(HIST_ERROR_VALUE, "the text needs %zu bytes, not %zu", length + 1, size);
    return HIST_OK;
}
