"""The words of the mood diary, from `mood/vocab.yaml`."""

from pydantic import Field

from companion.core.config import Section
from companion.core.config_file import validate
from companion.core.files import Resources, read_yaml


class Vocabulary(Section):
    valences: list[str] = Field(min_length=7, max_length=7)
    labels: dict[str, list[str]] = Field(min_length=1)
    associations: list[str] = Field(min_length=1)

    @property
    def all_labels(self) -> list[str]:
        return [label for tier in self.labels.values() for label in tier]


def load_vocabulary(resources: Resources) -> Vocabulary:
    file = resources.find("mood/vocab.yaml")
    return validate(Vocabulary, read_yaml(file), file)
