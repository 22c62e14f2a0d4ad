# DVC does not follow imports, so each stage lists the code that it runs; a test keeps the lists exact.
# Outputs with `cache: false` are in git, and the others in DVC's cache.
stages:
  prepare:
    cmd: python -m stages.prepare
    params: [seed, data, split]
    outs: [data/samples, data/schema.json, data/summary.json]
    deps: [
      "${data.path}", data/declined,
      # Code
      requirements.txt, stages/__init__.py, stages/prepare.py, woeflow/__init__.py, woeflow/core, woeflow/data,
      ]

  bin:
    cmd: python -m stages.bin
    params: [bin, woe_iv.pure_bins]
    outs: [data/bins.json]
    deps: [
      data/samples/train, data/schema.json,
      # Code
      requirements.txt, stages/__init__.py, stages/bin.py, woeflow/__init__.py, woeflow/binning,
      woeflow/bins/__init__.py, woeflow/bins/binning.py, woeflow/bins/bins.py, woeflow/bins/settings.py, woeflow/core,
      ]

  woe_iv:
    cmd: python -m stages.woe_iv
    params: [seed, woe_iv]
    outs:
      - data/iv.json
      - reports/bins.csv: {cache: false}
    deps: [
      data/samples/train, data/bins.json,
      # Code
      requirements.txt, stages/__init__.py, stages/woe_iv.py, woeflow/__init__.py, woeflow/binning, woeflow/bins,
      woeflow/core, woeflow/selection/__init__.py, woeflow/selection/by_iv.py, woeflow/selection/verdict.py,
      ]

  rf_select:
    cmd: python -m stages.rf_select
    params: [seed, rf_select]
    outs: [data/forest.json]
    deps: [
      data/samples/train, data/schema.json,
      # Code
      requirements.txt, stages/__init__.py, stages/rf_select.py, woeflow/__init__.py, woeflow/core,
      woeflow/models/__init__.py, woeflow/models/nodes.py, woeflow/models/walk.py, woeflow/selection/__init__.py,
      woeflow/selection/by_forest.py, woeflow/selection/verdict.py, woeflow/training/__init__.py,
      woeflow/training/convert.py, woeflow/training/folds.py, woeflow/training/level_risk.py,
      ]

  merge_features:
    cmd: python -m stages.merge_features
    params: [merge_features]
    outs:
      - data/selected.json
      - data/decisions.json
      - reports/features.csv: {cache: false}
    deps: [
      data/samples/train, data/schema.json, data/bins.json, data/iv.json, data/forest.json,
      # Code
      requirements.txt, stages/__init__.py, stages/merge_features.py, woeflow/__init__.py, woeflow/bins,
      woeflow/core/__init__.py, woeflow/core/cluster.py, woeflow/core/columns.py, woeflow/core/console.py,
      woeflow/core/errors.py, woeflow/core/files.py, woeflow/core/outcome.py, woeflow/core/params.py,
      woeflow/core/paths.py, woeflow/core/samples.py, woeflow/core/schema.py, woeflow/core/settings.py,
      woeflow/evaluation/__init__.py, woeflow/evaluation/collinearity.py, woeflow/evaluation/ranking.py,
      woeflow/evaluation/stability.py, woeflow/selection/__init__.py, woeflow/selection/merge.py,
      woeflow/selection/verdict.py,
      ]

  train_models:
    foreach: ${models}
    do:
      cmd: python -m stages.train_models ${key}
      params: [seed, train, scaling, "models.${key}"]
      outs: ["models/${key}", "data/predictions/${key}.npz"]
      deps: [
        data/samples, data/schema.json, data/bins.json, data/selected.json,
        # Code
        requirements.txt, stages/__init__.py, stages/train_models.py, woeflow/__init__.py, woeflow/binning,
        woeflow/bins, woeflow/core, woeflow/evaluation/__init__.py, woeflow/evaluation/collinearity.py,
        woeflow/evaluation/predictions.py, woeflow/evaluation/ranking.py, woeflow/models, woeflow/training,
        ]

  evaluate:
    cmd: python -m stages.evaluate
    params: [seed, train, models, evaluate]
    metrics:
      - reports/metrics: {cache: false}
    outs:
      - models/blend
      - data/evaluation
      - reports/champion.json: {cache: false}
      - reports/coefficients.csv: {cache: false}
      - reports/points.csv: {cache: false}
      - reports/plots: {cache: false}
    deps: [
      data/samples, data/predictions, data/decisions.json,
      # Code
      requirements.txt, stages/__init__.py, stages/evaluate.py, woeflow/__init__.py, woeflow/bins/__init__.py,
      woeflow/bins/bins.py, woeflow/bins/settings.py, woeflow/bins/woe.py, woeflow/core, woeflow/evaluation/__init__.py,
      woeflow/evaluation/blending.py, woeflow/evaluation/predictions.py, woeflow/evaluation/ranking.py,
      woeflow/evaluation/results.py, woeflow/models, woeflow/report/__init__.py, woeflow/report/chart.py,
      woeflow/report/drawing.py, woeflow/report/plots.py, woeflow/selection/__init__.py, woeflow/selection/verdict.py,
      woeflow/training/__init__.py, woeflow/training/calibration.py, woeflow/training/newton.py,
      woeflow/training/settings.py,
      ]

  report:
    cmd: python -m stages.report
    params: [seed, data, split, bin, woe_iv, rf_select, merge_features, train, scaling, models, evaluate, report]
    outs: [reports/report.html, reports/report.xlsx]
    deps: [
      data/samples, data/schema.json, data/summary.json, data/bins.json, data/decisions.json, data/predictions,
      data/evaluation,
      # Code
      requirements.txt, stages/__init__.py, stages/report.py, woeflow/__init__.py, woeflow/bins, woeflow/core,
      woeflow/evaluation/__init__.py, woeflow/evaluation/calibration_tests.py, woeflow/evaluation/collinearity.py,
      woeflow/evaluation/predictions.py, woeflow/evaluation/ranking.py, woeflow/evaluation/results.py,
      woeflow/evaluation/stability.py, woeflow/models, woeflow/report, woeflow/selection/__init__.py,
      woeflow/selection/verdict.py,
      ]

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
