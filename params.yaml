# Change a value, run `dvc repro`, and only the stages that it affects run again. docs/parameters.md has more.
seed: 2019  # Seeds the split and every model

data:  # The table, and the roles of its columns
  path: data/sample.csv  # CSV or TSV (also .gz or .zip), Excel, SAS, SPSS, Stata, Parquet, or a folder of Parquet files
  target: default  # The outcome column
  bad_label: null  # The value, or values, meaning default; null means 1, if the target is 0/1 and 1 is the minority
  good_label: null  # With more than two outcomes, the values meaning good; other rows are left out
  id: ID  # Copied to scored files; rows that share an id stay on one side of the split
  date: null  # When each loan was made, for out-of-time tests and figures by period
  weight: null  # A column of weights
  weight_kind: sampling  # Or count, where a row stands for that many loans
  exclude: []  # Columns that must not be features, such as those known only later; patterns too: ["last_pymnt_*"]
  leave_out: []  # Rows outside the population: [{when: "product = 'staff'", reason: Staff loans}]
  benchmark: []  # Scores in use today, to compare the champion with; never features
  protected: [SEX, MARRIAGE]  # Never model inputs, as others that look so are not; the report checks fairness by them
  categorical: [EDUCATION]  # Features whose values are categories, whatever else they look like
  numeric: []  # Features to read as numbers, whatever else they look like
  special_values: []  # Codes that get a bin each: [-7, -8], or for one column [{column: age, values: [999]}]
  encoding: null  # Such as utf-8 or gbk; null works it out
  separator: null  # Such as ";" or "\t"; null works it out
  header_row: null  # The row with the column names, from 1; 0 for none; null works it out
  sheet: null  # The sheet of a workbook; null takes the visible one that has the target
  decimal: null  # The decimal mark, "." or ","; needed only where 1,234 could be read both ways
  date_format: null  # Such as "%d/%m/%Y"; needed only where day and month could be mixed up

derive: []  # Features from formulas: [{name: loan_to_income, formula: "amount / income"}]

split:  # Made before anything is learned
  test_size: 0.3  # The share of rows held back for testing, stratified by outcome
  column: null  # A column holding train, test or oot, used instead of a random split
  oot_from: null  # Rows from this date on are the out-of-time sample; in quotes: "2024-01-01"

bin:  # How each feature is cut into bins
  method: optimal  # optimal, quantile, width, distinct, chimerge or tree
  max_bins: 8  # The most ordinary bins; missing and special bins come on top
  min_share: 0.03  # The smallest ordinary bin, as a share of all rows
  trend: auto  # For optimal: auto, monotone, ascending, descending, peak, valley or none
  min_bads: 0  # The fewest bads in an ordinary bin
  max_p_value: null  # Neighbouring bins must differ at this p-value
  min_count: 10  # A missing or special bin with fewer rows is too small to trust; a category needs twice as many
  rare_share: 0.01  # Categories below this share are pooled, unless 50 bads are expected in them
  unseen: average  # What training never saw is scored as: average (WOE 0) or riskiest
  overrides: []  # Settings for single features: [{feature: age, cuts: [25, 40], note: Policy bands}]

woe_iv:  # Selection by information value
  threshold: 0.02  # Keep features whose IV is above this
  pure_bins: smooth  # A bin with no goods or no bads: smooth adds 0.5 to both counts, zero gives it WOE 0
  beat_chance: true  # Keep no feature whose link to the outcome could be chance

rf_select:  # Selection by a random forest
  top_k: 20  # Keep at most this many of the most important features
  beat_chance: true  # Keep no feature that does no better than chance on held-out rows
  trees: 200  # The forest's size
  max_rows: 100000  # The forest sees a sample of this many training rows at most

merge_features:  # The features that the models get
  how: union  # union or intersection of the two selections, iv, rf or all
  include: []  # Features forced in
  exclude: []  # Features forced out
  max_missing: null  # Drop features with a larger share of blanks, such as 0.9
  max_psi: null  # Drop features that shift more between earlier and later training rows, such as 0.25
  max_correlation: null  # Drop the weaker of two features whose WOE correlates more, such as 0.8
  max_vif: null  # Drop the weakest features until no VIF is higher, such as 5
  leak_auc: 0.9  # A feature with this AUC on its own is a likely leak, and is left out unless it is in include

discover:  # A search for ratios, differences and two-feature terms, which it writes to reports/discovered.csv
  max_features: 10  # The most that it proposes; 0 turns it off
  max_rows: 50000  # It searches a sample of this many training rows at most
  max_columns: 64  # It combines this many of the strongest features at most
  exclude: []  # Columns that no discovered formula may use

train:  # What all models share
  cutoff: ks  # A PD to decline from, {score: 540} or {approve: 0.7}; ks takes the best KS on held-out training rows
  folds: 4  # Validation folds within the training rows
  validation_rows: 100000  # On large tables, only as many folds run as hold out this many rows and 2,000 bads
  max_rows: 1000000  # Models are fitted on a sample of this many training rows at most
  population_bad_rate: null  # Shift every PD to this bad rate, if the table over- or under-samples bads
  reasons: []  # Wording of reasons: [{feature: dti, text: High debt}, {feature: dti, blank: true, text: No debt stated}]
  reject_inference: none  # none, fuzzy or parcelling, on the applicants in data/declined/
  reject_odds: 2  # How many times worse the odds of a declined applicant are than those of a like loan

policy:  # What decides beside the cutoff
  refer_within: 0  # Refer scores within this many points of the cutoff
  rules: []  # [{when: "dti > 50", decision: decline, reason: Debt above policy}]; the decision can be refer

scaling:  # From PD to score
  base_score: 600  # The score at the base odds
  base_odds: 30  # Goods to one bad at the base score
  pdo: 20  # Points that double the odds

models:  # One stage each. Other keys go to the model's library; `family: "module:Class"` compares any classifier
  logistic:  # Points card: logistic regression on WOE
    max_features: 15  # The most on the card; null keeps all that have the right sign
    stepwise: false  # Keep only features that are significant beside the others
  scorecard:  # Points card with jointly fitted points and its own cuts
    max_features: 15  # The most on the card
    max_bins: 10  # The most ordinary bins for a feature
  scorecard_plus:  # The same, and it may use discovered features, as the boosters do
    family: scorecard  # The kind of model, where its name does not say
    max_features: 20  # The most on the card
    follow_bad_rates: within_chance  # strictly, as for scorecard, gives no bin more points than a safer neighbour
    discovered: true  # Whether it may use what discover finds
  svm:  # scikit-learn's LinearSVC on WOE
    C: 0.02  # Lower is more regularised
  decision_tree:  # scikit-learn's DecisionTreeClassifier
    max_depth: 8  # The most splits from root to leaf
  random_forest:  # scikit-learn's RandomForestClassifier
    max_depth: null  # The most splits from root to leaf; null for no limit
  gbdt:  # scikit-learn's HistGradientBoostingClassifier
    monotone: false  # Follow the direction of each feature whose bins are monotone
  xgboost:  # XGBoost
    monotone: false  # Follow the direction of each feature whose bins are monotone
  lightgbm:  # LightGBM
    monotone: false  # Follow the direction of each feature whose bins are monotone

evaluate:  # The comparison
  champion: scorecard  # The model that the report is about and the commands use; best takes the best validation AUC
  blend: true  # Add `blend`, a weighted mix of the models, to those that can be champion

report:  # reports/report.html and reports/report.xlsx
  language: en  # en or zh
  title: null  # The report's heading
  notes: notes.md  # A file with the model's purpose, limits and rationale, in your words
  segments: []  # Columns by whose values to show performance and calibration
  gain_per_good: 1  # Profit from an approved good loan
  loss_per_bad: 5  # Loss from an approved bad loan, in the same unit
  grades: null  # Your master scale, as the PDs that part the grades: [0.01, 0.05]; null makes eight from the training PDs
  limits:  # Traffic lights as [amber, red]. These are woeflow's defaults, not a regulator's
    auc: [0.7, 0.6]  # Test AUC below
    auc_gap: [0.05, 0.1]  # AUC lost from training to test, or from test to out-of-time, above
    psi: [0.1, 0.25]  # Population stability index above
    p_value: [0.05, 0.01]  # Calibration tests' p-value below
    concentration: [0.2, 0.3]  # Herfindahl index of the grades above
    adverse_impact: [0.9, 0.8]  # A group's approval rate over the highest group's, below
