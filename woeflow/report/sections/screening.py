"""The appendix: the bins by which features were selected."""

from woeflow._utils.messages import say
from woeflow.report.counted_bins import count_bins
from woeflow.report.document import Block, Panel, Paragraph, Section
from woeflow.report.facts import Facts
from woeflow.report.sections.features import bins_table


def section(facts: Facts) -> Section:
    text = say(
        "These are the screening bins, which gave each kept feature its IV in the selection, and which "
        "reports/bins.csv lists. They need not be the champion's: for those, see Features."
    )
    kept = facts.binning.of([each.feature for each in facts.selected]).bins
    blocks: list[Block] = [Paragraph(text)]
    for name, counted in count_bins(kept, {each.name: each for each in facts.schema.features}, facts.samples).items():
        table, note = bins_table(facts, counted)
        blocks.append(Panel([table], say("Screening bins: {name}", name=name), note))
    return Section("screening", say("Appendix – screening bins"), blocks)
