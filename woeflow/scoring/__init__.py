"""Scoring applicants: PD, score, decision, reasons and flags."""
