"""Finds texts that have nearly the same words."""

from collections import Counter, defaultdict

_MIN_PERCENT_SHARED = 80


def near_duplicates(texts: list[frozenset[str]]) -> dict[int, int]:
    """Maps each word set's index to that of the first earlier set that is nearly the same."""
    counts = Counter(word for words in texts for word in words)
    bits = {word: bit for bit, word in enumerate(w for w, count in counts.items() if count > 1)}
    masks = [sum(1 << bits[word] for word in words if word in bits) for words in texts]
    indexes_by_word: defaultdict[str, list[int]] = defaultdict(list)
    found = {}
    for index, words in enumerate(texts):
        # Similar sets must share one of their rarest words, so only such pairs are compared.
        may_differ = len(words) * (100 - _MIN_PERCENT_SHARED) // 100
        rarest = sorted(words, key=lambda word: (counts[word], word))[: may_differ + 1]
        for other in sorted(set().union(*(indexes_by_word[word] for word in rarest))):
            shared = (masks[index] & masks[other]).bit_count()
            if shared * 100 >= (len(words) + len(texts[other]) - shared) * _MIN_PERCENT_SHARED:
                found[index] = other
                break
        for word in rarest:
            indexes_by_word[word].append(index)
    return found
