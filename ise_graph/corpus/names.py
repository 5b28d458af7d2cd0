"""What people call their columns. In each tuple, an earlier group wins over a later one."""

import re

from ise_graph.corpus.labels import label_key


def key(name: object) -> str:
    """The same for "Review Text", "review_text" and "reviewText"."""
    return re.sub(r"[\s_.-]+", "", label_key(str(name)))


def _group(names: str) -> frozenset[str]:
    return frozenset(map(key, names.split()))


TEXT = (
    _group("text texts texto texte testo tekst текст metin 文本 テキスト 텍스트"),
    _group("""
        body content contents review reviews review_text review_body full_text sentence sentences tweet tweets
        tweet_text comment comments comment_text message abstract document article post utterance transcript
        speech response answer feedback description tokens words inhalt kommentar contenu commentaire frase
        comentario comentário contenido conteúdo yorum отзыв 内容 评论 正文 本文
    """),
)
LABEL = (
    _group("label labels"),
    _group("""
        class category sentiment target polarity topic intent emotion genre group party identity kategorie
        klasse catégorie categoria categoría classe clase etiqueta étiquette sentimiento sentimento kategori
        etiket метка класс категория 标签 类别 ラベル
    """),
)
ID = (_group("id doc_id document_id"), _group("uuid guid sent_id"))
TAGS = (_group("tags upos pos pos_tags ner_tags"),)
COUNT = re.compile(
    r"(?<![a-z])(?:count|num|n|total|likes|replies|retweets|favou?rites|shares|views|(?:up|down)?votes|followers"
    r"|comments|length|words)(?![a-z])|(?-i:Count)",
    re.IGNORECASE,
)
TEXTS = frozenset().union(*TEXT)
KNOWN = TEXTS.union(*LABEL, *ID)

_WORD = re.compile(r"[A-Z]+(?![a-z])|[^\W\d_][^\W\d_A-Z]*")
_DAY = re.compile(r"\w*(?<!candi)(?<!up)(?<!man)(?<!vali)date|\w*(?:datum|datetime)|dates|fecha|日期|дата")
_DATE = re.compile(
    rf"{_DAY.pattern}|\w*(?:timestamp|unixtime)|time|day|ts|utc|epoch|when|created|modified|updated|edited"
    r"|published|posted|sent|received|时间"
)
_OTHER = re.compile(r"id|ids|no|num|number|count|by|key|code|bytes|amount|total|duration|elapsed|spent")


def says_date(name: str) -> bool:
    """True for "created_utc" and "sentAt", and not for "candidate" or "date_id"."""
    words = _words(name)
    dated = any(map(_DATE.fullmatch, words)) or words[1:][-1:] in (["at"], ["on"])
    return dated and not says_no_date(name)


def says_day(name: str) -> bool:
    """True for "order date", and not for "time" or "sent", which may name an amount."""
    return any(map(_DAY.fullmatch, _words(name))) and not says_no_date(name)


def says_no_date(name: str) -> bool:
    """True for the name of an id, a count or a duration."""
    return any(map(_OTHER.fullmatch, _words(name)))


def _words(name: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(name)]
