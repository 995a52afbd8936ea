"""The news articles of `unlabeled.jsonl`, some of which are held out from distillation."""

import random
from collections.abc import Iterable
from typing import Any

_HELD_OUT_ARTICLE_COUNT = 200
_NEWS_ID_PREFIXES = ("wikinews", "AMALGUM_news")

type Record = dict[str, Any]


def select_held_out_articles(records: Iterable[Record]) -> list[Record]:
    """Return a fixed random sample of the news articles in `records`."""
    articles = [record for record in records if record.get("id", "").startswith(_NEWS_ID_PREFIXES)]
    random.Random(0).shuffle(articles)
    return articles[-_HELD_OUT_ARTICLE_COUNT:]
