title: "spacy-srl"
description: >-
  Train, evaluate and package models from the public corpora. Install the `train` extra first.
  Training resumes from its last checkpoint. See docs/training.md.

vars:
  # A directory of archives named as under `assets`. It may also contain unlabelled.tar.* and text.tar.*
  archives: "assets"
  checksums: "training/checksums.json"
  configs: "training/configs"
  output: "output"
  corpus: "${vars.output}/corpus"
  # A directory of .txt files, for the teacher to label.
  text: "${vars.output}/sources/text"
  # The number of processes that sample and label that text. Each loads the teacher.
  workers: "2"
  # The config of the large model. `large` requires a GPU.
  large: "base"
  # The teacher of `adapt`.
  teacher: "${vars.output}/large"
  # The base model of `adapt`, `finetune` and `finished`: a model directory or the bundled model.
  base: "neural"
  # For `finetune`: brackets, CoNLL, JSON Lines or .spacy, as a file or a directory.
  annotations: "annotations/train"
  annotations_dev: "annotations/dev"
  # Which predicates the annotations cover: all, verbs, some, or auto to infer it.
  labels: "auto"
  # The model and the package name of `package`.
  model: "${vars.output}/neural"
  name: "srl"
  # The coreference corpora as JSON Lines. docs/training.md describes the files.
  coreference: "assets/coreference"
  report: "docs/papers.md"

# weasel would rewrite a github.com URL to the URL of a raw file.
assets:
  - dest: "assets/propbank-release.tar.gz"
    url: "https://codeload.github.com/propbank/propbank-release/tar.gz/4abade0b53ce4a181e1d98b3518101c1a44d395a"
  - dest: "assets/ud-english-ewt.tar.gz"
    url: "https://codeload.github.com/UniversalDependencies/UD_English-EWT/tar.gz/15d613d8447b3478787d4c278730a1e48a945efb"
  - dest: "assets/propbank-frames.tar.gz"
    url: "https://codeload.github.com/propbank/propbank-frames/tar.gz/c66e0ccf28b53f00051b187db83e937b5bee2e32"
  - dest: "assets/masc-trees.tar.gz"
    url: "https://codeload.github.com/lyonssp/cunning-linguist/tar.gz/3c458cee198efe7238dc50ffd01508d8c0d5eec2"
  - dest: "assets/craft-trees.tar.gz"
    url: "https://codeload.github.com/UCDenver-ccp/CRAFT/tar.gz/2abe82b8bb8089448b84937d5f61d8c218011322"
  - dest: "assets/factuality.tar.gz"
    url: "https://codeload.github.com/njjiang/factuality_bert/tar.gz/03c67193240a24806c9065acd757196681d941fe"

workflows:
  train: [verify, convert, train-small, export, evaluate]
  large: [verify, convert, train-large, export-large, evaluate-large, package-large]
  finished: [verify, convert, train-teacher, distil, evaluate-finished]
  coreference: [train-coreference-teacher, distil-coreference, export-coreference]
  papers: [verify, convert, linear, shallow, joint, parsers, experiments]

# - Each command depends on both source directories, and -B prevents it from writing bytecode there.
#   Training restarts from scratch only if the code that it imports has changed.
# - `base` need not be a path, so it cannot be in `deps`, and commands that use it set `no_skip`.
# - In `deps`, a literal path must follow a bare variable, or weasel joins it to the next entry.
commands:
  - name: verify
    help: "Extract the corpus files, and verify their pinned checksums"
    script:
      - python -B -m training.corpora.verify "${vars.archives}" "${vars.checksums}" "${vars.output}/sources"
    deps: ["${vars.archives}", training, "${vars.checksums}", spacy_srl]
    outputs: ["${vars.output}/sources"]

  - name: convert
    help: "Align the annotations with their words, and build the lexicon"
    script:
      - python -B -m training.corpora.convert "${vars.output}/sources" "${vars.corpus}"
    deps: ["${vars.output}/sources", training, spacy_srl]
    outputs: ["${vars.corpus}"]

  - name: train-small
    help: "Train a small model on the annotated corpora only"
    script:
      - python -B -m training.distillation.train "${vars.configs}/small.yml" "${vars.corpus}" "${vars.output}/trained/neural"
    deps: ["${vars.configs}/small.yml", "${vars.corpus}", training, spacy_srl]
    outputs: ["${vars.output}/trained/neural"]

  - name: export
    help: "Export the small model with int8 weights, and calibrate its scores"
    script:
      - python -B -m training.distillation.export "${vars.output}/trained/neural" "${vars.corpus}/ewt-train.conll" "${vars.corpus}/ewt-dev.conll" "${vars.output}/neural" --happened "${vars.corpus}/happened-dev.jsonl"
    deps: ["${vars.output}/trained/neural", "${vars.corpus}", training, spacy_srl]
    outputs: ["${vars.output}/neural"]

  - name: evaluate
    help: "Evaluate the small model"
    script:
      - python -B -m training.evaluate.model_metrics "${vars.output}/neural" "${vars.corpus}" "${vars.output}/metrics/neural.json" --trained "${vars.output}/trained/neural"
    deps: ["${vars.output}/neural", "${vars.output}/trained/neural", "${vars.corpus}", training, spacy_srl]
    outputs: ["${vars.output}/metrics/neural.json"]

  - name: train-large
    help: "Train the large model, which is the teacher of `adapt`"
    script:
      - python -B -m training.distillation.train "${vars.configs}/${vars.large}.yml" "${vars.corpus}" "${vars.output}/trained/large"
    deps: ["${vars.configs}/${vars.large}.yml", "${vars.corpus}", training, spacy_srl]
    outputs: ["${vars.output}/trained/large"]

  - name: export-large
    help: "Export the large model with int8 weights, and calibrate its scores"
    script:
      - python -B -m training.distillation.export "${vars.output}/trained/large" "${vars.corpus}/ewt-train.conll" "${vars.corpus}/ewt-dev.conll" "${vars.output}/large" --happened "${vars.corpus}/happened-dev.jsonl"
    deps: ["${vars.output}/trained/large", "${vars.corpus}", training, spacy_srl]
    outputs: ["${vars.output}/large"]

  - name: evaluate-large
    help: "Evaluate the large model"
    script:
      - python -B -m training.evaluate.model_metrics "${vars.output}/large" "${vars.corpus}" "${vars.output}/metrics/large.json" --brief
    deps: ["${vars.output}/large", "${vars.corpus}", training, spacy_srl]
    outputs: ["${vars.output}/metrics/large.json"]

  - name: train-teacher
    help: "Train a teacher that is initialized with the base model's heads"
    script:
      - python -B -m training.distillation.train "${vars.configs}/teacher.yml" "${vars.corpus}" "${vars.output}/trained/teacher" --teacher "${vars.base}"
    deps: ["${vars.configs}/teacher.yml", "${vars.corpus}", training, spacy_srl]
    outputs: ["${vars.output}/trained/teacher"]
    no_skip: true

  - name: distil
    help: "Distill the teacher into the base model, on the corpora and the unlabeled text"
    script:
      - python -B -m training.distillation.train "${vars.configs}/student.yml" "${vars.corpus}" "${vars.output}/trained/finished" --start-from "${vars.base}" --teacher "${vars.output}/trained/teacher" --text "${vars.text}" --allow-no-text --workers "${vars.workers}"
      - python -B -m training.distillation.export "${vars.output}/trained/finished" "${vars.corpus}/ewt-train.conll" "${vars.corpus}/ewt-dev.conll" "${vars.output}/finished" --happened "${vars.corpus}/happened-dev.jsonl"
    deps: ["${vars.configs}/student.yml", "${vars.output}/trained/teacher", "${vars.text}", training, "${vars.corpus}", spacy_srl]
    outputs: ["${vars.output}/trained/finished", "${vars.output}/finished"]
    no_skip: true

  - name: evaluate-finished
    help: "Evaluate the teacher and the finished model"
    script:
      - python -B -m training.evaluate.teacher "${vars.corpus}" "${vars.output}/metrics/teacher.json" "${vars.output}/trained/teacher"
      - python -B -m training.evaluate.model_metrics "${vars.output}/finished" "${vars.corpus}" "${vars.output}/metrics/finished.json" --trained "${vars.output}/trained/finished"
    deps: ["${vars.output}/finished", "${vars.output}/trained/finished", "${vars.output}/trained/teacher", "${vars.corpus}", training, spacy_srl]
    outputs: ["${vars.output}/metrics/finished.json", "${vars.output}/metrics/teacher.json"]

  - name: package
    help: "Build a wheel of a model directory, for spacy.load"
    script:
      - python -B -m training.distillation.package "${vars.model}" --name "${vars.name}" --output "${vars.output}/packages" --overwrite
    deps: ["${vars.model}"]
    no_skip: true

  - name: package-large
    help: "Build a wheel of the large model"
    script:
      - python -B -m training.distillation.package "${vars.output}/large" --name srl_large --output "${vars.output}/packages" --overwrite
    deps: ["${vars.output}/large"]
    no_skip: true

  - name: adapt
    help: "Adapt a model to your own unannotated text, using the teacher's pseudo-labels"
    script:
      - python -B -m training.distillation.train "${vars.configs}/adapt.yml" "${vars.corpus}" "${vars.output}/trained/adapted" --start-from "${vars.base}" --teacher "${vars.teacher}" --text "${vars.text}" --workers "${vars.workers}"
      - python -B -m training.distillation.export "${vars.output}/trained/adapted" "${vars.corpus}/ewt-train.conll" "${vars.corpus}/ewt-dev.conll" "${vars.output}/adapted" --happened "${vars.corpus}/happened-dev.jsonl"
    deps: ["${vars.configs}/adapt.yml", "${vars.teacher}", training, "${vars.text}", spacy_srl, "${vars.corpus}"]
    outputs: ["${vars.output}/adapted"]
    no_skip: true

  - name: finetune
    help: "Fine-tune a model on your own annotations"
    script:
      - python -B -m training.distillation.finetune "${vars.annotations}" --dev "${vars.annotations_dev}" --model "${vars.base}" --labels "${vars.labels}" --output "${vars.output}/finetuned" --overwrite
    deps: ["${vars.annotations}", training, "${vars.annotations_dev}", spacy_srl]
    outputs: ["${vars.output}/finetuned"]
    no_skip: true

  - name: train-coreference-teacher
    help: "Train a large coreference network on the annotated corpora"
    script:
      - python -B -m training.coreference.train "${vars.configs}/coreference/teacher.yml" "${vars.coreference}" "${vars.output}/trained/coreference-teacher"
    deps: ["${vars.configs}/coreference/teacher.yml", "${vars.coreference}", training, spacy_srl]
    outputs: ["${vars.output}/trained/coreference-teacher"]

  - name: distil-coreference
    help: "Pseudo-label documents and paragraphs, and train the coreference model on them"
    script:
      - python -B -m training.coreference.train "${vars.configs}/coreference/student.yml" "${vars.coreference}" "${vars.output}/trained/coreference" --teacher "${vars.output}/trained/coreference-teacher" --text "${vars.text}"
    deps: ["${vars.configs}/coreference/student.yml", "${vars.output}/trained/coreference-teacher", "${vars.coreference}", training, "${vars.text}", spacy_srl]
    outputs: ["${vars.output}/trained/coreference"]

  - name: export-coreference
    help: "Export the coreference model with int8 weights, and evaluate it"
    script:
      - python -B -m training.coreference.export "${vars.output}/trained/coreference" "${vars.coreference}" "${vars.output}/coreference"
      - python -B -m training.coreference.evaluate "${vars.output}/coreference" "${vars.coreference}" "${vars.output}/metrics/coreference.json"
    deps: ["${vars.output}/trained/coreference", "${vars.coreference}", training, spacy_srl]
    outputs: ["${vars.output}/coreference", "${vars.output}/metrics/coreference.json"]

  - name: linear
    help: "Train the 2008 paper's full-parse system"
    script:
      - python -B -m training.papers.linear linear "${vars.corpus}" "${vars.output}/linear"
    deps: ["${vars.corpus}", training, spacy_srl]
    outputs: ["${vars.output}/linear"]

  - name: shallow
    help: "Train the 2008 paper's shallow system"
    script:
      - python -B -m training.papers.linear shallow "${vars.corpus}" "${vars.output}/shallow"
    deps: ["${vars.corpus}", training, spacy_srl]
    outputs: ["${vars.output}/shallow"]

  - name: joint
    help: "Find the best combination of the bundled models on dev"
    script:
      - python -B -m training.papers.joint "${vars.corpus}" "${vars.output}/joint.json"
    deps: ["${vars.corpus}", training, spacy_srl]
    outputs: ["${vars.output}/joint.json"]

  - name: parsers
    help: "Train the 2005 paper's three parsers: plain, with one mark, and with two"
    script:
      - python -B -m training.distillation.train "${vars.configs}/parser-plain.yml" "${vars.corpus}" "${vars.output}/parsers/plain"
      - python -B -m training.distillation.train "${vars.configs}/parser-single.yml" "${vars.corpus}" "${vars.output}/parsers/single"
      - python -B -m training.distillation.train "${vars.configs}/parser-core.yml" "${vars.corpus}" "${vars.output}/parsers/core"
    deps: ["${vars.configs}", training, "${vars.corpus}", spacy_srl]
    outputs: ["${vars.output}/parsers"]

  - name: experiments
    help: "Reproduce the papers' experiments with the bundled models, and write the report"
    script:
      - python -B -m training.papers.experiments "${vars.corpus}" "${vars.output}/parsers" "${vars.report}" --checkpoint "${vars.output}/trained/finished"
    deps: ["${vars.output}/parsers", "${vars.corpus}"]
    no_skip: true
