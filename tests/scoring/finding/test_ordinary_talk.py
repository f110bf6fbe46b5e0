"""Real consultations without a test get no test, and no question about one."""

from clinic.batch.inputs import find_visits
from clinic.core.transcript import Role
from clinic.dialogue.sentences import Dialogue
from clinic.pipeline.contents import read_documents
from clinic.scoring.finding.proposal import propose_administrations
from clinic.training.corpora.source import corpus_files


def test_no_test_is_proposed_in_a_gp_consultation(data, tmp_path):
    for name, content in corpus_files(data / "primock57.tar.xz", "day*.TextGrid").items():
        (tmp_path / name).write_bytes(content)
    proposed = {}
    for files in find_visits([tmp_path]):
        transcript = read_documents(files)[""].transcript
        roles = {
            name: Role.CLINICIAN if name.lower() == "doctor" else Role.PATIENT
            for name in transcript.streams
        }
        assert set(roles.values()) == {Role.CLINICIAN, Role.PATIENT}
        proposed[files.name] = propose_administrations(Dialogue(transcript, roles))
    assert len(proposed) == 45
    assert [name for name, proposals in proposed.items() if proposals] == []
