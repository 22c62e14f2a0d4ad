# The report's own words.
texts:
  '{file} · {rows:,} rows · outcome: {target}': '{file} · {rows:,} 行 · 目标变量：{target}'
  Credit default model report: 信用违约模型报告
  OK: 正常
  Watch: 关注
  Act: 预警
  Train: 训练集
  Test: 测试集
  Out-of-time: 时间外样本
  '{names} and {count:,} more': '{names}及其他 {count:,} 个'
  '{first} or {second}': '{first} 或 {second}'
  Special {code}: 特殊值 {code}
  '; ': ；
  ', ': 、
  other ({count} rare): 其他（{count} 个稀有类别）
  Missing: 缺失
  Unseen: 未见值
  ? A finding needs a change that is both over its limit and beyond chance for samples of these sizes. The limits are woeflow's defaults unless set on the command line.
  : 只有变化既超过阈值、又超出该样本量下的随机波动时，才列为问题。除非在命令行中指定，阈值均为 woeflow 的默认值。
  '{file} against the development sample of {model}': '{file} 与 {model} 开发样本的对比'
  The scores have shifted since development (PSI {psi:.2f}).: 评分分布较开发样本发生偏移（PSI {psi:.2f}）。
  '{name} has changed: PSI {psi:.2f}, worth {points:+.1f} points on the mean score.': '{name} 发生变化：PSI {psi:.2f}，使平均分变动 {points:+.1f} 分。'
  The PDs are too low. They average {pd:.1%}, and {rate:.1%} went bad.: 违约概率被低估：平均为 {pd:.1%}，实际坏样本率为 {rate:.1%}。
  Scores: 评分分布
  The effect is the change in the mean score that the feature accounts for. Rare new categories are counted, but not named.: 分数影响指该变量引起的平均分变化。稀有的新类别只计数，不列名称。
  Features: 变量分析
  Performance: 模型表现
  Summary: 摘要
  Monitoring report: 模型监控报告
  AUC has fallen from {then:.3f} to {now:.3f}.: AUC 由 {then:.3f} 降至 {now:.3f}。
  Development: 开发样本
  This batch: 本批样本
  'Performance was not tested: the batch lacks goods or bads, and has outcomes that training did not. Check their spelling.': 未检验模型表现：本批样本缺少好样本或坏样本，且含有训练时没有的标签。请检查标签的写法。
  '{count:,} rows have an outcome that is neither bad nor good, and are left out.': 有 {count:,} 行的标签既非好也非坏，未纳入检验。
  The batch has no usable outcomes, so performance was not tested.: 本批样本没有可用的表现标签，未检验模型表现。
  A small Jeffreys p-value means that the PD is too low. Even right PDs give a p-value below 0.05 in one grade out of 20.: Jeffreys 检验的 p 值偏小，表示违约概率被低估。即使违约概率准确，平均每 20 个等级中也会有一个的 p 值低于 0.05。
  '{count:,} of its values are unseen or unreadable.': 其中 {count:,} 个取值未曾见过或无法识别。
  'None: every check is within its limit.': 无：各项检验均在阈值之内。
  Score: 分数
  Rows: 样本数
  Score PSI: 评分 PSI
  Mean PD: 平均 PD
  Declined: 拒绝率
  Findings that need attention: 需要关注的问题
  Rows with an outcome: 有表现的样本数
  Development AUC: 开发时 AUC
  p-value of the fall: 下降的 p 值
  Bads: 坏样本数
  Bad rate: 坏样本率
  Jeffreys p-value: Jeffreys p 值
  Score band, safest first: 分数段（风险由低到高）
  Share of rows: 样本占比
  Feature: 变量
  Status: 状态
  Effect in points: 分数影响
  Blanks: 缺失数
  Unreadable: 无法识别
  New categories: 新类别
  All: 合计
  Goods declined (false positive rate): 好样本被拒比例（假正率）
  Bads declined (true positive rate): 坏样本被拒比例（真正率）
  Chance: 随机水平
  Shares and bad rates are of the training rows. Unseen stands for any value without a row of its own.: 占比与坏样本率均基于训练集。“未见值”指表中没有单独列出的任何取值。
  ? 'A card''s points add up to the score, and the PD follows from that sum. A higher score is safer: {score:g} points mean {odds:g} goods to one bad, and every {pdo:g} more double those odds.'
  : 评分卡各项得分相加即为总分，违约概率（PD）由总分换算。分数越高，风险越低：{score:g} 分对应好坏比 {odds:g}:1，每增加 {pdo:g} 分，好坏比翻倍。
  '{name} ({what})': '{name}（{what}）'
  Points: 得分
  Coefficients on WOE: WOE 回归系数
  ? Before calibration, which multiplies them by {slope:.3f}. The bins were chosen on the same rows, so the p-values are on the low side.
  : 表中为校准前的系数，校准时乘以 {slope:.3f}。分箱基于同一批样本，因此 p 值偏小。
  Scores of the test rows: 测试集分数分布
  Score from: 分数段下限
  Share of each class: 占该类样本的比例
  Score bands on the test rows: 测试集分数段表现
  KS here is at the bands' edges; the leaderboard's is the highest at any score.: 此处的 KS 取各分数段的边界；模型排名中的 KS 是所有分数上的最大值。
  Scorecards: 评分卡
  Base points: 基础分
  Shape of risk: 风险形态
  Bin: 分箱
  'Selected, but not on this card: {names}.': 已入选但未进入本评分卡：{names}。
  Goods: 好样本数
  Estimate: 系数
  Standard error: 标准误
  p-value: p 值
  No points card was trained. Add `scorecard` to `models` to get one.: 未训练评分卡。如有需要，请在 `models` 中加入 `scorecard`。
  Its {count:,} bins are too many, or too small, to list.: 共 {count:,} 个分箱，因数量过多或样本过少而不予列出。
  Intercept: 截距
  Lift: 提升度
  Bads captured: 累计坏样本占比
  Goods captured: 累计好样本占比
  By period: 分期统计
  No rate is given for fewer than {rows} rows.: 样本少于 {rows} 行时不给出比率。
  Rates and metrics are weighted by {column}.: 比率与指标均按 {column} 加权。
  Data: 数据
  ? 'A loan is bad where {target} is {bad}. The rows were split before anything was learned: bins, features, settings, calibration, cutoffs and the champion all come from the training rows alone.'
  : '{target} 为 {bad} 的贷款记为坏样本。样本划分先于一切学习：分箱、变量、参数、校准、决策阈值和冠军模型均只依据训练集。'
  Samples: 样本概况
  Period: 时期
  Loans and bad rate over time: 各期样本量与坏样本率
  Rows left out: 剔除的行
  No row was left out.: 没有剔除任何行。
  Columns set aside: 排除的列
  Cells of numeric columns that hold no number, and count as blank: 数值列中不是数字、按缺失处理的单元格
  Some cells of {names} hold no number, and count as blank.: '{names} 的部分单元格不是数字，已按缺失处理。'
  Training had only {bads:,} bads, so every figure here is uncertain.: 训练集只有 {bads:,} 个坏样本，各项结果的不确定性较大。
  Sample: 样本
  Reason: 原因
  Column: 列
  Cells: 单元格数
  By {name}, group {group} is approved {ratio:.0%} as often as group {reference}.: 按 {name} 分组，{group} 组的通过率是 {reference} 组的 {ratio:.0%}。
  ? Protected columns are never model inputs, but other features can stand in for them. The adverse impact ratio is a group's approval rate, at the champion's cutoff on the test rows, over the highest rate of a large group. Groups of fewer than {rows} rows are not shown.
  : 受保护属性从不入模，但其他变量可能成为其代理。不利影响比率是在测试集上按冠军模型的阈值，某组通过率与较大群体中最高通过率之比。少于 {rows} 行的组不予显示。
  Smaller groups: 其他小群体
  Fairness: 公平性
  '{name} has no two groups of {rows} test rows or more to compare.': '{name} 在测试集中达到 {rows} 行的组不足两个，无法比较。'
  'No fairness check was done: data.protected names no column.': 未做公平性检验：data.protected 没有指定任何列。
  Group: 群体
  Approval rate: 通过率
  Adverse impact ratio: 不利影响比率
  ? WOE is ln(share of bads / share of goods), so a higher WOE is riskier. A bin includes its right edge. The test rows should repeat the pattern of the training rows.
  : WOE = ln(坏样本占比 / 好样本占比)，WOE 越高风险越大。分箱左开右闭。测试集应呈现与训练集一致的规律。
  IV {iv:.3f} ({strength}).: IV {iv:.3f}（{strength}）。
  Train rows: 训练样本数
  Test rows: 测试样本数
  Train bad rate: 训练坏样本率
  Test bad rate: 测试坏样本率
  Train bads: 训练坏样本数
  ? The champion has the best AUC on training rows held out from its fitting; the test rows play no part in the choice. Bins are found again within each fold, so that validation does not flatter the models that use them.
  : 冠军模型是在训练集内部交叉验证中 AUC 最高的模型，测试集不参与选择。每一折都重新分箱，以免高估依赖分箱的模型。
  'Leaderboard: {sample}': 模型排名：{sample}
  ? Intervals and paired tests are DeLong's. A p-value below 0.05 means that the difference from the champion is more than chance.
  : 置信区间与配对检验采用 DeLong 方法。p 值低于 0.05 表示与冠军模型的差异显著。
  At each model's cutoff, on the test rows: 各模型在其阈值下的测试集表现
  From train to test: 训练集与测试集的差距
  Trees remember their training rows, so their gap is wide by nature. What counts is that validation and test agree.: 树模型会记住训练样本，差距天然较大。关键在于验证与测试结果是否一致。
  How each model was made: 各模型的设置
  'The champion ranks risk weakly: its test AUC is {auc:.3f}.': 冠军模型的区分能力较弱：测试集 AUC 为 {auc:.3f}。
  The champion does worse on the test rows (AUC {test:.3f}) than validation promised ({validation:.3f}).: 冠军模型在测试集上的表现（AUC {test:.3f}）低于交叉验证的结果（{validation:.3f}）。
  The champion's training AUC of {train:.3f} overstates it. Quote the test AUC of {test:.3f}, which validation bears out.: 冠军模型的训练集 AUC（{train:.3f}）高估了其能力。请引用与交叉验证相符的测试集 AUC（{test:.3f}）。
  Models: 模型比较
  Models were fitted on a sample of {cap:,} of the {rows:,} training rows (train.max_rows). Metrics use them all.: 模型在 {rows:,} 行训练样本中抽取的 {cap:,} 行上拟合（train.max_rows）。各项指标使用全部样本。
  Reject inference added declined applicants to the training rows. No metric includes them.: 拒绝推断已将被拒申请人加入训练样本。所有指标均不含这些样本。
  Model: 模型
  Settings used: 实际参数
  Gap (KS {ks:.3f}): 差值（KS {ks:.3f}）
  Perfect: 完全校准
  Cutoff PD: PD 阈值
  Accuracy: 准确率
  Precision: 精确率
  Recall: 召回率
  Train AUC: 训练集 AUC
  Validation AUC: 验证 AUC
  Test AUC: 测试集 AUC
  Gap: 差距
  ROC on the test rows: 测试集 ROC 曲线
  KS of the champion on the test rows: 冠军模型的测试集 KS 曲线
  Riskiest share of loans declined: 按风险由高到低的拒绝比例
  Share declined: 累计被拒比例
  Precision and recall on the test rows: 测试集精确率与召回率
  Calibration on the test rows, by tenth of PD: 测试集校准曲线（按 PD 十等分）
  95% from: 95% 下限
  95% to: 95% 上限
  Against champion: 与冠军之差
  Paired p-value: 配对 p 值
  Parameters: 参数
  Library versions: 依赖库版本
  Provenance: 溯源信息
  File: 文件
  Key: 参数名
  Value: 取值
  Library: 库
  Version: 版本
  ? '{kept:,} of {count:,} features are kept. Information value (IV) measures how well a feature parts goods from bads on its own; a random forest''s importance also sees what it adds beside the others.'
  : '{count:,} 个变量中保留 {kept:,} 个。信息值（IV）衡量单个变量区分好坏的能力；随机森林的重要性还反映它在其他变量之外的贡献。'
  Selection: 变量筛选
  Correlation of WOE among the {count} kept features with the highest IV: IV 最高的 {count} 个入选变量的 WOE 相关系数
  On {rows:,} training rows.: 基于 {rows:,} 行训练样本。
  The most correlated pairs among {count} kept features: '{count} 个入选变量中相关性最高的变量对'
  The forest saw a sample of {cap:,} of the {rows:,} training rows (rf_select.max_rows). IV uses them all.: 随机森林使用了 {rows:,} 行训练样本中抽取的 {cap:,} 行（rf_select.max_rows）。IV 使用全部样本。
  '{name} predicts too well to be true, and is a likely leak. Check that it is known when a loan is decided.': '{name} 的预测力高得不合常理，疑似标签泄漏。请确认审批时能否取得该变量。'
  Forest importance: 随机森林重要性
  Kept: 入选
  Why: 依据
  Correlation: 相关系数
  'Yes': 是
  'No': 否
  PSI of each kept feature against training: 各入选变量相对训练集的 PSI
  By period, on test and out-of-time rows: 测试集与时间外样本的分期表现
  Periods with fewer than {rows} such rows are left out.: 此类样本少于 {rows} 行的时期不予列出。
  PSI status: PSI 状态
  'These features have shifted since training: {names}.': 以下变量的分布较训练集发生偏移：{names}。
  AUC and PSI by period: 各期 AUC 与 PSI
  ? With a gain of {gain:g} per good loan and a loss of {loss:g} per bad one (report.gain_per_good and report.loss_per_bad), a loan breaks even at a PD of {pd:.1%}. The figures hold for applicants like those in the table, who were all once approved.
  : 按每笔好贷款收益 {gain:g}、每笔坏贷款损失 {loss:g}（report.gain_per_good 与 report.loss_per_bad）计算，盈亏平衡点的 PD 为 {pd:.1%}。这些结果适用于与本数据相似的申请人，而本数据中的客户都曾获得批准。
  The champion at each cutoff, on the test rows: 冠军模型在各阈值下的测试集表现
  Strategy: 审批策略
  Approval rate against bad rate: 通过率与坏样本率
  Bad rate of approved: 通过样本的坏样本率
  Expected profit: 预期利润
  Profit per applicant: 每位申请人的利润
  The model's cutoff: 模型阈值
  Break-even: 盈亏平衡
  Approve all: 全部通过
  At the stated gain and loss, the model's cutoff loses money. Break-even is at a PD of {pd:.1%}.: 按给定的收益与损失，模型的阈值会导致亏损。盈亏平衡点的 PD 为 {pd:.1%}。
  Approve above score: 通过分数线
  Decline from PD: 拒绝的 PD 起点
  ? The best points card is {card}, with a test AUC of {auc:.3f}. {cost}, {certainty}. At the same approval rate, {own:.2%} of its approved loans go bad, against {best:.2%} for the champion.
  : 最佳评分卡是 {card}，测试集 AUC 为 {auc:.3f}。{cost}，{certainty}。在相同通过率下，其通过样本的坏样本率为 {own:.2%}，冠军模型为 {best:.2%}。
  The champion is itself a points card, so a model that can be read and explained costs no accuracy here.: 冠军模型本身就是评分卡，因此可解释性在这里没有带来精度损失。
  Choosing it costs {gap:.3f} of AUC: 选用它将损失 {gap:.3f} 的 AUC
  On the test rows it is {gap:.3f} of AUC ahead: 它在测试集上的 AUC 反而高出 {gap:.3f}
  a weighted mix of {count} of the other models: 其他 {count} 个模型的加权融合
  ? Of {count} models, {champion} ranks risk best in validation. On loans that it never saw, it scores a bad loan as riskier than a good one {auc:.0%} of the time. At its cutoff it approves {approved:.0%} of them, and the bad rate falls from {before:.1%} to {after:.1%}.
  : 在 {count} 个模型中，{champion} 的验证表现最好。对未参与建模的贷款，它有 {auc:.0%} 的概率把坏样本排得比好样本风险更高。按其阈值，通过率为 {approved:.0%}，坏样本率由 {before:.1%} 降至 {after:.1%}。
  which is more than chance: 差异显著
  which is within chance: 差异不显著
  Champion: 冠军模型
  Test Gini: 测试集 Gini
  Test KS: 测试集 KS
  Features used: 入模变量数
  'Rating grades: {sample}': 评级等级：{sample}
  '{sample}: the PDs are too low. They average {pd:.1%}, and {rate:.1%} went bad.': '{sample}：违约概率被低估，平均为 {pd:.1%}，实际坏样本率为 {rate:.1%}。'
  '{sample}: the scores have shifted since training (PSI {psi:.2f}).': '{sample}：评分分布较训练集发生偏移（PSI {psi:.2f}）。'
  Test AUC below: 测试集 AUC 低于
  AUC lost above: AUC 降幅高于
  PSI above: PSI 高于
  p-value below: p 值低于
  Herfindahl index above: 赫芬达尔指数高于
  Adverse impact ratio below: 不利影响比率低于
  Traffic-light limits: 红黄绿灯阈值
  No regulator sets these limits; change them under report.limits. A PSI that samples of this size reach by chance stays OK.: 这些阈值并非监管规定，可在 report.limits 中修改。在该样本量下随机即可达到的 PSI 仍记为正常。
  No out-of-time test was done, so nothing shows that the model holds up on later loans. Set data.date and split.oot_from.: 未做时间外验证，因此无法说明模型对之后的贷款依然有效。请设置 data.date 与 split.oot_from。
  Validation: 模型验证
  AUC lost since the test sample: 相对测试集的 AUC 降幅
  AUC on grades against the test sample (S): 按等级计算的 AUC 与测试集的比较（S）
  Out of time, the champion's AUC falls from {test:.3f} to {late:.3f}.: 在时间外样本上，冠军模型的 AUC 由 {test:.3f} 降至 {late:.3f}。
  Jeffreys test of the mean PD: 平均 PD 的 Jeffreys 检验
  Hosmer-Lemeshow, by tenth of PD: Hosmer-Lemeshow 检验（按 PD 十等分）
  Brier score: Brier 分数
  Brier score of a constant PD: 常数 PD 的 Brier 分数
  'Concentration in grades: coefficient of variation': 等级集中度：变异系数
  'Concentration in grades: Herfindahl index': 等级集中度：赫芬达尔指数
  PSI of the score against training: 评分相对训练集的 PSI
  '{sample}: in some score bands, PD and bad rate differ by more than chance (Hosmer-Lemeshow).': '{sample}：部分分数段的 PD 与坏样本率差异显著（Hosmer-Lemeshow 检验）。'
  Check: 检验
  These checks are of the champion, {name}, on loans that it never saw.: 以下检验针对冠军模型 {name}，使用未参与建模的贷款。
  The loans crowd into few rating grades. Set finer ones in report.grades.: 贷款集中在少数评级等级中。请在 report.grades 中设置更细的等级。
  'Checks: {sample}': 检验结果：{sample}
  Set by: 来源
  ? The PDs are shifted to train.population_bad_rate, so bads are weighted to that rate here, in the strategy and in the score bands.
  : PD 已调整至 train.population_bad_rate，因此本节、审批策略和分数段中的坏样本均按该比率加权。
  woeflow's default: woeflow 默认值
  Grade: 等级
  PD above: PD 下限
  PD up to: PD 上限
  Chart data: 图表数据
  Contents: 目录

# Reasons and remarks that earlier stages write, matched as patterns.
messages:
  IV {iv} ({why}) is not above {limit}: IV {iv}（{why}）未超过 {limit}
  IV {iv} ({why}) is above {limit}: IV {iv}（{why}）超过 {limit}
  'IV {iv} could be chance: shuffled labels gave {chance}': IV {iv} 可能出于偶然：打乱标签后得到 {chance}
  no use: 无预测力
  weak: 弱
  medium: 中等
  strong: 强
  very strong: 很强
  forest rank {rank} is outside the top {top}: 随机森林排名第 {rank}，不在前 {top} 名
  forest rank {rank} is in the top {top}: 随机森林排名第 {rank}，位于前 {top} 名
  forest rank {rank}, but on held-out rows it does no better than chance: 随机森林排名第 {rank}，但在留出样本上不优于随机水平
  forced in by merge_features.include: 由 merge_features.include 强制保留
  forced out by merge_features.exclude: 由 merge_features.exclude 强制剔除
  merge_features.how is {how}: merge_features.how 为 {how}
  share of blanks {share} is above {limit}: 缺失率 {share} 超过 {limit}
  'unstable: PSI {psi} between the earlier and later training rows is above {limit}': 不稳定：训练集前后两半之间的 PSI {psi} 超过 {limit}
  correlation {value} with {name} is above {limit}: 与 {name} 的相关系数 {value} 超过 {limit}
  VIF {value} is above {limit}: VIF {value} 超过 {limit}
  'likely leak: alone it has AUC {auc}, too good to be true unless it is known when the loan is decided': 疑似标签泄漏：单变量 AUC 达 {auc}，请确认审批时能否取得
  listed in data.exclude: 列于 data.exclude
  the id column: ID 列
  the date column: 日期列
  the weight column: 权重列
  the split column: 样本划分列
  'protected: never a model input': 受保护属性：不得入模
  an identifier: 标识符
  a row number: 行号
  constant: 常量
  always blank: 全部缺失
  a raw date: 原始日期
  a name or address: 姓名或地址
  neither numbers nor text: 既非数字也非文本
  'an identifier, a name or free text: its values hardly repeat': 标识符、姓名或自由文本：取值几乎不重复
  empty row: 空行
  repeated header: 重复的表头
  totals row: 合计行
  note: 注释行
  no outcome: 没有表现标签
  outcome neither bad nor good: 标签既非好也非坏
  weight of 0: 权重为 0
  no date: 没有日期
  '''{name}'' mixes numbers and words, and is read as text. If it is numeric, list it in data.numeric.': “{name}”混有数字和文字，已按文本读取。若它是数值列，请列入 data.numeric。
  '{rows} test or out-of-time rows share an id with training rows, as split.column or split.oot_from placed them.': 按 split.column 或 split.oot_from 的划分，有 {rows} 行测试或时间外样本与训练样本的 ID 相同。
  Its manual bins break the trend '{trend}'. They are applied as written.: 手工分箱不符合趋势“{trend}”，已按原样应用。
  One of its manual bins has no training rows, and follows the policy for the unseen.: 有一个手工分箱没有训练样本，按未见值处理。
  Its groups name {names}, which no training row has.: 分组中的 {names} 未在训练样本中出现。
  ? Category '{name}' ({share} of rows, {own} bad) is below min_share, and went into a bin that is {rate} bad. To give it a bin, lower this feature's min_share or make it a special value.
  : 类别“{name}”（占比 {share}，坏样本率 {own}）小于 min_share，已并入坏样本率为 {rate} 的分箱。若要单独成箱，请调低该变量的 min_share，或将其设为特殊值。
  ascending: 递增
  descending: 递减
  peak: 先升后降
  valley: 先降后升
  grouped: 类别分组
  manual: 手工分箱
  flat: 平坦
  none: 不限
  one bin: 只有一个分箱
  wrong sign: 系数符号相反
  stepwise: 逐步回归剔除
  no effect: 没有贡献
  beyond max_features: 超出 max_features
  "'{name}' has leading zeros or very long digits, and is read as text. If it is numeric, list it in data.numeric.": “{name}”含前导零或很长的数字，已按文本读取。若它是数值列，请列入 data.numeric。
