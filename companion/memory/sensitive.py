"""Recognises talk of health, money and identity papers before any model has filed it on a card."""

import re

_SENSITIVE = re.compile(
    r"""\b(?:allerg|asthma|blood|cancer|chemo|clinic|dentist|depress|diabet|diagnos|disease|disorder|doctor
        |health|hospital|illness|insulin|medic|migraine|pregnan|prescri|psych|surgery|symptom|therap
        |bank|debt|financ|income|insurance|invest(?!ig)|loan|mortgage|pension|salary|savings
        |licen[cs]e|passport|permit|certificate
        |(?:adhd|hiv|ill|sick|pain|pills?|doses?|tax|taxes|owes?|earns?|rent|wages?|visa)\b
      )|\d\ ?mg\b|[$€£]\ ?\d|صحة|مرض|طبيب|دواء|مستشفى|راتب|بنك|قرض|جواز""",
    re.IGNORECASE | re.VERBOSE,
)


def sounds_sensitive(text: str) -> bool:
    return bool(_SENSITIVE.search(text))
