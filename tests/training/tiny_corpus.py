"""A tiny synthetic corpus in the layout of the public archives, and a matching encoder."""

import json
import random
import shutil
from pathlib import Path

import srsly

from spacy_srl import Tree

NAMES = ["Ann", "Bob", "Cleo", "Dev"]
NOUNS = ["boat", "farm", "piano", "truck", "clock"]
VERB_LEMMAS = {"sold": "sell", "painted": "paint", "fixed": "fix"}
TIME_WORDS = ["today", "yesterday"]
FRAME_FILE_TEMPLATE = """<frameset><predicate lemma="{lemma}"><roleset id="{lemma}.01">
<aliases><alias pos="v">{lemma}</alias></aliases>
<roles><role f="PAG" n="0"/><role f="PPT" n="1"><rolelinks>
<rolelink class="made-up-1.1" resource="VerbNet">theme</rolelink></rolelinks></role></roles>
<example><text>We {word} it .</text><propbank><rel relloc="1">{word}</rel>
<arg type="ARG0" start="0" end="0">We</arg>
<arg type="ARG1" start="2" end="2">it</arg></propbank></example>
<example><text>Off by one</text><propbank><rel relloc="7">{word}</rel></propbank></example>
</roleset></predicate></frameset>"""


def generate_sentence(rng):
    """Return a random sentence, as rows of word, tag, parse, roleset and role."""
    name, noun, verb = rng.choice(NAMES), rng.choice(NOUNS), rng.choice(list(VERB_LEMMAS))
    time_row = (rng.choice(TIME_WORDS), "NN", "(NP*))", "-", "(ARGM-TMP*)")
    has_time = rng.random() < 0.5
    return [
        (name, "NNP", "(TOP(S(NP*)", "-", "(ARG0*)"),
        (verb, "VBD", "(VP*", f"{VERB_LEMMAS[verb]}.01", "(V*)"),
        ("the", "DT", "(NP*", "-", "(ARG1*"),
        (noun, "NN", "*)" if has_time else "*))", "-", "*)"),
        *([time_row] if has_time else []),
        (".", ".", "*))", "-", "*"),
    ]


def generate_factuality_record(rng, is_held_out):
    """Return a random factuality record. Only the events of "fixed" did not happen."""
    time_words = ["today"] if is_held_out else []
    words = [rng.choice(NAMES), rng.choice(list(VERB_LEMMAS)), "it", *time_words, "."]
    label = -3 if words[1] == "fixed" else 3
    return {"text": " ".join(words), "targets": [{"span1": [1, 2], "label": label}]}


def build_tree(rows):
    return Tree.from_string(
        "".join(parse.replace("*", f" ({tag} {word})") for word, tag, parse, *_ in rows)
    )


def format_skeleton(sentences):
    """Format `sentences` as a PropBank .gold_skel file, which has no words."""
    return "\n".join(
        "".join(
            f"d {sentence_index} {word_index} [WORD] {tag} {parse} "
            f"{roleset.split('.')[0]} {roleset} {role}\n"
            for word_index, (_, tag, parse, roleset, role) in enumerate(rows)
        )
        for sentence_index, rows in enumerate(sentences)
    )


def write_file(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def write_ewt(sources, rng):
    release = sources / "propbank-release"
    for split, sentence_count in (("train", 120), ("dev", 20), ("test", 20)):
        sentences = [generate_sentence(rng) for _ in range(sentence_count)]
        file_list = f"email/00/{split}.xml\nemail/00/absent.xml\n"
        write_file(release / f"docs/evaluation/ewt.{split}.txt", file_list)
        skeleton = format_skeleton(sentences)
        write_file(release / f"data/google/ewt/email/00/{split}.xml.gold_skel", skeleton)
        conllu = "\n".join(
            "# newpar\n" + "".join(f"{i}\t{row[0]}\t_\n" for i, row in enumerate(rows, 1))
            for rows in sentences
        )
        conllu_path = f"ud-english-ewt/not-to-release/sources/email/{split}.xml.conllu"
        write_file(sources / conllu_path, conllu)


def write_masc(sources, rng):
    for name in ("letter", "lw1", "wsj_0001"):
        sentences = [generate_sentence(rng) for _ in range(10)]
        skeleton_path = f"propbank-release/data/oanc/masc/written/00/{name}.gold_skel"
        write_file(sources / skeleton_path, format_skeleton(sentences))
        trees = "".join(f"{build_tree(rows)}\n" for rows in sentences)
        write_file(sources / f"masc-trees/deep/{name}.mrg", trees)


def write_craft(sources, rng):
    directory = sources / "craft-trees/structural-annotation/treebank/penn"
    for article_index in range(3):
        trees = (build_tree(generate_sentence(rng)) for _ in range(6))
        title_trees = "".join(f"{tree} )\n".replace("(TOP", "( (TITLE") for tree in trees)
        write_file(directory / f"{article_index}.tree", title_trees)


def write_factuality(sources, rng):
    for name in ("UDS_IH2/train", "UDS_IH2/dev", "UDS_IH2/test", "MV2/mv2-all/train"):
        is_held_out = "train" not in name
        lines = (json.dumps(generate_factuality_record(rng, is_held_out)) + "\n" for _ in range(40))
        write_file(sources / f"factuality/glue_data/{name}.jsonl", "".join(lines))


def write_archives(output_directory: Path):
    """Write one .tar.gz archive for each corpus into `output_directory`."""
    rng, sources = random.Random(0), output_directory / "unpacked"
    write_ewt(sources, rng)
    write_masc(sources, rng)
    for word, lemma in VERB_LEMMAS.items():
        frame_file = FRAME_FILE_TEMPLATE.format(word=word, lemma=lemma)
        write_file(sources / f"propbank-frames/frames/{lemma}.xml", frame_file)
    write_craft(sources, rng)
    write_factuality(sources, rng)
    lines = (" ".join(row[0] for row in generate_sentence(rng)) + "\n" for _ in range(60))
    write_file(sources / "unlabelled/text.txt", "".join(lines))
    for source in sources.iterdir():
        shutil.make_archive(str(output_directory / source.name), "gztar", sources, source.name)
    shutil.rmtree(sources)


def write_encoder(output_directory: Path):
    """Write the tokenizer and config of a two-layer BERT, without weights."""
    from transformers import BertConfig, BertTokenizer

    subwords = "[PAD] [UNK] [CLS] [SEP] [MASK] the . * we it sold paint fix ##ed".split()
    subwords += [word.lower() for word in NAMES + NOUNS + TIME_WORDS]
    vocabulary = {subword: index for index, subword in enumerate(subwords)}
    BertTokenizer(vocab=vocabulary).save_pretrained(output_directory)
    BertConfig(
        vocab_size=len(vocabulary),
        initializer_range=0.2,
        hidden_size=32,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=128,
    ).save_pretrained(output_directory)


def write_configs(source_directory: Path, output_directory: Path, encoder_directory: Path):
    """Copy the configs in `source_directory`, with a tiny encoder, heads and batch size."""
    layer_names = "word chart identifier lstm boundary classifier roleset factuality".split()
    widths = {f"{name}_width": 32 for name in layer_names}
    output_directory.mkdir()
    for path in source_directory.glob("*.yml"):
        config = srsly.read_yaml(path)
        config |= {
            "encoder": str(encoder_directory),
            "architecture": config.get("architecture", {}) | widths,
            "frozen_layer_count": 0,
            "batch_subwords": 60,
            "head_learning_rate": 6e-3,
            "encoder_learning_rate": 2e-3,
            "unlabeled_epochs": min(config.get("unlabeled_epochs", 0), 4),
        }
        for source in config["sources"]:
            max_epochs = 8 if source["path"].startswith("ewt") else 5
            is_factuality = source.get("labels") == "happened"
            source["epochs"] = max_epochs if is_factuality else min(source["epochs"], max_epochs)
        if "kept_units" in config:
            config["kept_heads"] = 0.5
        srsly.write_yaml(output_directory / path.name, config)
