"""What gives away a language that has no room."""

# Greek, Cyrillic and on through the scripts of India and South-East Asia; then kana and hangul.
LETTERS = "\u0370-\u1dff\u3040-\u30fa\uac00-\ud7af"
# Small letters that English does not have, even in a borrowed word such as café.
LATIN_LETTERS = "ßãõåøąćęłńśźżěřůőűăđơưışğ\u1ea1-\u1ef9"
# The commonest words of languages in Latin letters, less those that English has too, or that stand in names.
COMMON_WORDS = (
    "der das dem ein eine einen einem einer und ist sind wird wurde werden mit für auf zu zum zur im sich auch nach "
    "bei aus nicht kein keine nie les une des est sont dans avec sur aux qui que ce cette ont été était ne pas los "
    "las una es por para como fue más pero su sus il gli della delle nel che sono è anche uma não são foi ao av til "
    "pada itu het een zijn niet voor naar werd ook och att är inte som på og ikke jest się na oraz że je ve bir "
    "için değil yang dan tidak dengan untuk của và là không được trong có các"
)
