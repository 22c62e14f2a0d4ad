# DVC does not follow imports, so each stage depends on its script and on the library as a whole.
# Outputs with `cache: false` are in git, and the others in DVC's cache. You may add stages of your own.
stages:
  prepare:
    cmd: python -m stages.prepare
    params: [seed, data, derive, split]
    deps: [stages/prepare.py, woeflow, requirements.txt, "${data.path}", data/declined]
    outs: [data/samples, data/schema.json, data/summary.json]

  bin:
    cmd: python -m stages.bin
    params: [bin, woe_iv.pure_bins]
    deps: [stages/bin.py, woeflow, requirements.txt, data/samples/train, data/schema.json]
    outs: [data/bins.json]

  woe_iv:
    cmd: python -m stages.woe_iv
    params: [woe_iv, merge_features.exclude]
    deps: [stages/woe_iv.py, woeflow, requirements.txt, data/samples/train, data/bins.json]
    outs: [data/iv.json, {reports/bins.csv: {cache: false}}]

  rf_select:
    cmd: python -m stages.rf_select
    params: [seed, rf_select]
    deps: [stages/rf_select.py, woeflow, requirements.txt, data/samples/train, data/schema.json]
    outs: [data/forest.json]

  merge_features:
    cmd: python -m stages.merge_features
    params: [merge_features, models]
    deps: [stages/merge_features.py, woeflow, requirements.txt,
      data/samples/train, data/schema.json, data/bins.json, data/iv.json, data/forest.json]
    outs: [data/selected.json, data/decisions.json, data/model_inputs, data/search.json, {reports/features.csv: {cache: false}}]

  discover:
    cmd: python -m stages.discover
    params: [seed, discover]
    deps: [stages/discover.py, woeflow, requirements.txt, data/samples/train, data/search.json]
    outs: [data/discovered.json, {reports/discovered.csv: {cache: false}}]

  train_models:  # A model's file in data/model_inputs holds just the features, bins and options that it takes.
    foreach: ${models}
    do:
      cmd: python -m stages.train_models ${key}
      params: [seed, scaling, train.folds, train.validation_rows, train.max_rows,
        train.population_bad_rate, train.reject_inference, train.reject_odds]
      deps: [stages/train_models.py, woeflow, requirements.txt,
        data/samples, data/discovered.json, "data/model_inputs/${key}.json"]
      outs: ["data/fitted/${key}", "data/predictions/${key}.npz"]

  evaluate:
    cmd: python -m stages.evaluate
    params: [seed, train, policy, models, evaluate]
    deps: [stages/evaluate.py, woeflow, requirements.txt,
      data/samples, data/schema.json, data/decisions.json, data/discovered.json, data/fitted, data/predictions]
    metrics: [{reports/metrics: {cache: false}}]
    outs:
      - models: {persist: true}  # So that it stays as it was if this stage fails.
      - data/evaluation
      - reports/plots/models
      - reports/champion.json: {cache: false, persist: true}
      - reports/coefficients.csv: {cache: false}
      - reports/points.csv: {cache: false}
      - reports/plots/roc.csv: {cache: false}
      - reports/plots/roc.png: {cache: false}
      - reports/plots/iv.svg: {cache: false}

  report:
    cmd: python -m stages.report
    params: [seed, data, derive, split, bin, woe_iv, rf_select, merge_features, discover, train, policy, scaling, models,
      evaluate, report]
    deps: [stages/report.py, woeflow, requirements.txt, data/samples, data/schema.json, data/summary.json,
      data/bins.json, data/decisions.json, data/discovered.json, data/predictions, data/evaluation, models, "${report.notes}"]
    outs: [reports/report.html, reports/report.xlsx, {reports/benchmark.csv: {cache: false}}]

plots:
  - reports/plots/roc.csv:
      template: stages/line_per_model.json
      title: ROC on the test rows
      x: fpr
      y: tpr
      x_label: Goods declined (false positive rate)
      y_label: Bads declined (true positive rate)
  - reports/plots/roc.png
  - reports/plots/iv.svg
