"""Words that hint at what a column or a value is. A word that is missing here costs a question, or leaves the
decision to the values."""

import re

from pacwise.observations._columns import _names as names
from pacwise.tables import words

OF_LABELLING = re.compile(
    r"review|verif|check(?!point|out|sum)|confirm|audit|investigat|inspect|annot|label|prefill|pseudo|human|manual|accepted|_by$"
)
OF_A_GUESSED_LABEL = re.compile("pseudo|weak|auto|suggest|judge|silver")
NO_MISTAKE_YET = "No counted row is wrong"  # how a doubt begins that a stream's later lines may lay to rest
PADDING = r"(?i)^\s*(\[pad\]|<\|?pad(ding)?\|?>|_+pad_*)\s*$"
_FAMILY = re.compile(
    r"bert|gpt|llama|claude|gemini|gemma|deepseek|mistral|qwen|net(\d|_|$)|former|xgb|boost|gbm|forest|tree|bayes|logistic|logreg"
    r"|linear|regress(?!ed)|neighbo|tuned|distil|perceptron|classifier|yolo|setfit|fasttext"
    r"|(^|_)(rf|lr|nb|dt|nn|knn|svm|svc|mlp|gbt|gbdt|cnn|rnn|lstm|vit|vgg|llm|clf|model|baseline|ensemble"
    r"|rpart|cubist|ksvm|kknn)\d*(_|$)"
)
_VERSION = re.compile(
    r"[a-z]|old|new|base|candidate|champion|challenger|current|prod|production|ours|small|large|system|ai|ml|auto|rules?"
    r"|ranger|heuristic|(v|m|run|exp|sys|system|ckpt|epoch|seed|try)?\d+[a-z]?|run|exp|ckpt|epoch|seed|version"
)
_RESPONSE = re.compile(
    r"((model|llm|raw)_)?(response|output|completion|generation|reply)(_text)?|(model|llm|generated|predicted)_(answer|text)"
)
_OF_A_REFERENCE = re.compile(
    r"(^|_)(reference|ref|expected|gold|gt|target|truth|true|solution|label|key)(_|$)|^((correct|right)_)?answer$"
)
_OF_SEVERAL_GUESSES = re.compile(r"(^|_)((best|any)_of|(top|pass_at|pass|hit_at|hits?)_?([2-9]|[1-9]\d+|k)(_|$))")
_OF_DIFFICULTY = re.compile(
    r"difficult|hardness|complexity|uncertain|entropy|perplexity|latency|duration|response_time"
    r"|(^|_)(margin|loss|length|len|(n|num|input|output|prompt|completion)_tokens)$"
)
_OF_A_TRAIT = re.compile(
    r"(^|_)(lang|language|locale|country|region|device|phone|product|payment|channel|topic|category|subject)(_|$)"
    r"|agree|similar|distance"
)
_OF_A_MACHINE = re.compile(r"(.+_)?(system|auto|automatic|automated|bot|model|machine|ai)(_.+)?")
_MENDED = "(after|post)_(review|qa|qc|audit|correction|edit(ing)?)|(human|manually)_(corrected|edited|fixed|reviewed)"
_PERSON = re.compile(
    r"(^|_)(dr|human|manual|expert|doctor|nurse|panel|crowd|consensus|majority|vote|opinion|oracle|coder(?!_?\d+b)|final|gt|corrected"
    rf"|edited|overrid(e|den)|adjudicated|{_MENDED}|reviewed|verified|\w*(logist|ician|analyst|reviewer|reader|grader|labell?er|auditor|inspector|moderator"
    r"|operator|examiner))(_|\d|$)"
)


def is_model_like(text: str) -> bool:
    """Such as 'resnet50', 'v2' or 'old'."""
    name = words(text)
    return bool(_FAMILY.search(name)) or all(map(_VERSION.fullmatch, name.split("_")))


def is_model_family(text: str) -> bool:
    return bool(_FAMILY.search(words(text)))


def is_person_like(text: str) -> bool:
    name = words(text)
    is_a_model = (is_model_family(name) and "human" not in name) or re.search("_((fine)?tuned|distilled)$", name)
    return bool(_PERSON.search(name)) and not is_a_model


def is_a_guessed_label(column: str) -> bool:
    """Such as 'pseudo_label', which a program gave."""
    return bool(re.search("(^|_)(pseudo|weak|silver|auto|suggested)_?labels?(_|$)", words(column)))


def is_a_machine(text: str) -> bool:
    return bool(_OF_A_MACHINE.fullmatch(words(text)))


def is_a_handler(text: str) -> bool:
    """A person, as opposed to a machine. Beside one, so is a 'support_agent'."""
    is_staff = bool(re.search("(^|_)(agent|staff|person)$", words(text))) and not is_a_machine(text)
    return is_staff or is_person_like(text)


def is_mended_by_people(column: str) -> bool:
    return bool(re.search(f"(^|_)({_MENDED})(_|$)", words(column)))


def is_an_advice(column: str) -> bool:
    """Such as 'needs_review', which says what to do with a row, and not what was done."""
    return bool(re.match("(needs?|to|should|for|requires?)_", words(column)))


def is_a_response(column: str) -> bool:
    """What a model wrote, as opposed to the 'answer' that it should have given."""
    return bool(_RESPONSE.fullmatch(words(column)))


def holds_complaints(column: str) -> bool:
    """Such as 'stderr', which is empty where a run went well."""
    return words(column) in ("stderr", "warning", "warnings")


def holds_remarks(column: str) -> bool:
    return bool(re.search(r"(^|_)(notes?|comments?|remarks?|feedback|review)(_|$)", words(column)))


def is_a_reference(column: str) -> bool:
    return bool(_OF_A_REFERENCE.search(words(column)))


def is_best_of_several(column: str) -> bool:
    """Such as 'top5' or 'pass@10'."""
    return bool(_OF_SEVERAL_GUESSES.search(words(column)))


def tells_of_difficulty(column: str) -> bool:
    return names.is_score(column) or bool(_OF_DIFFICULTY.search(words(column)))


def tells_of_a_trait(column: str) -> bool:
    """Such as 'language', which says what an example is like, and not how it came to be in the table."""
    return bool(_OF_A_TRAIT.search(words(column)))
