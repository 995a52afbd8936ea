"""Yi and Palmer (2005): parsers that mark arguments, post-processing, and voting."""

from pathlib import Path

from spacy_srl.core.metrics import Scorer
from spacy_srl.engine.labeler import Labeler
from spacy_srl.engine.options import Options
from spacy_srl.learning.evaluation import format_f1, label_sentences, score_trees
from training.papers.experiments.markdown import format_superiority_finding, format_table
from training.papers.experiments.runner import ExperimentRunner
from training.papers.experiments.syntax import prune_candidates

_PARSER_TITLES = {"plain": "Plain", "single": "One mark", "core": "Core and modifier marks"}


def compare_marked_parsers(runner: ExperimentRunner, parser_directory: Path) -> str:
    """Return the Markdown section that compares the three parsers in `parser_directory`."""
    rows = []
    parsing, pruning_recall, post_processing, ilp = {}, {}, {}, {}
    for name, title in _PARSER_TITLES.items():
        parser = str(parser_directory / name)
        trees = [parse.tree for parse in runner.get_parsed_batch(parser).parses]
        parsing[name] = score_trees(runner.gold_sentences, trees)
        spans = prune_candidates(runner, "linear", parser, "yi-palmer")
        pruning_counts = runner.score_candidates(runner.build_candidate_batch(parser, spans))
        pruning_recall[name] = pruning_counts.to_recall_counts()
        post_processing[name] = runner.evaluate_system(
            parser, model="linear", pruning="yi-palmer", inference="rules"
        )
        ilp[name] = runner.evaluate_system(parser, model="linear", pruning="yi-palmer")
        columns = (parsing, pruning_recall, post_processing, ilp)
        rows.append([title, *(format_f1(column[name]) for column in columns)])
    members = [
        {"model": "linear", "parser": str(parser_directory / name)} for name in _PARSER_TITLES
    ]
    voting, joint = (
        runner.evaluate_system(
            None, model="joint", members=members, pruning="yi-palmer", inference=inference
        )
        for inference in ("vote", "ilp")
    )
    rows.append(
        ["All three: voting, and joint inference", "", "", format_f1(voting), format_f1(joint)]
    )
    best_member = max(post_processing.values(), key=lambda counts: counts.total.f1)
    comparisons = [
        ("One mark gives more correct constituents.", parsing["single"], parsing["plain"]),
        (
            "One mark lets pruning keep more arguments.",
            pruning_recall["single"],
            pruning_recall["plain"],
        ),
        ("One mark gives better roles.", post_processing["single"], post_processing["plain"]),
        ("Two marks give better roles.", post_processing["core"], post_processing["plain"]),
        ("Voting beats its best member.", voting, best_member),
        ("The ILP beats post-processing (plain parser).", ilp["plain"], post_processing["plain"]),
    ]
    header = ["Parser", "Parse F1", "Pruning recall", "F1, post-processing", "F1, ILP"]
    return (
        "## Parsers that mark arguments\n\n"
        "`linear` with the 2005 paper's pruning, over three 6-layer parsers that differ only\n"
        "in their marks. No published results are shown for comparison.\n\n"
        + format_table(header, rows)
        + "\n"
        + "".join(format_superiority_finding(*comparison) for comparison in comparisons)
    )


def evaluate_literal_pipeline(runner: ExperimentRunner, checkpoint: str) -> str:
    """Return the Markdown section on `linear` with the benepar parser at the path `checkpoint`."""
    options = Options(model="linear", parser=checkpoint, pruning="xue-palmer", predicates=["verb"])
    batch = label_sentences(Labeler(options), runner.gold_sentences, use_gold_predicates=False)
    scorer = Scorer()
    for sentence, predicted in zip(runner.gold_sentences, batch.propositions, strict=True):
        # Nouns near a light verb are labeled too, but only for use in events.
        predicted_verbs = [proposition for proposition in predicted if proposition.kind == "verb"]
        scorer.add_sentence(sentence.propositions, predicted_verbs)
    gold_verb_counts = runner.evaluate_system(checkpoint, model="linear", pruning="xue-palmer")
    rows = [
        ["Verbs given", format_f1(gold_verb_counts)],
        ["End to end, verbs detected", format_f1(scorer.arguments)],
    ]
    return (
        "## The pipeline at its most literal\n\n"
        "A benepar checkpoint running in benepar itself, then Xue and Palmer's pruning,\n"
        f"`linear` and the ILP. The checkpoint is our own network, `{Path(checkpoint).name}`.\n\n"
        + format_table(["Predicates", "F1"], rows)
    )
