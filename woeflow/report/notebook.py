"""A card as a notebook shows it."""

from jinja2 import Environment

from woeflow.binning.public import by_own_counts
from woeflow.models.additive import Card
from woeflow.models.model import Model

_TABLE = """\
<table>
<caption style="text-align:left;white-space:nowrap"><b>{{ model.name }}</b>:
validation AUC {{ "{:.3f}".format(model.baseline.auc) }}, declines from a PD of {{ "{:.1%}".format(model.cutoff) }}
</caption>
<thead><tr>
<th style="text-align:left">Feature</th><th style="text-align:left">Bin</th>
<th>Share of rows</th><th>Bad rate</th><th>Points</th>
</tr></thead>
<tbody style="text-align:right">
{% for row in rows %}<tr>
<th style="text-align:left">{{ row.feature if loop.changed(row.feature) }}</th>
<td style="text-align:left">{{ row.bin }}</td>
<td>{{ "{:.1%}".format(row.share) if row.share }}</td>
<td>{{ "{:.1%}".format(row.bad_rate) if row.share }}</td>
<td>{{ row.points }}</td>
</tr>{% endfor %}
</tbody>
</table>"""


def card_html(model: Model, card: Card) -> str:
    """Notebooks are often kept in git, so the labels are the public ones."""
    return (
        Environment(autoescape=True)
        .from_string(_TABLE)
        .render(
            model=model, rows=card.rows({name: by_own_counts(bins, for_git=False) for name, bins in card.bins.items()})
        )
    )
