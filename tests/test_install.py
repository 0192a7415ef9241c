import json
import os
import subprocess
import sys
import zipfile

from tests.conftest import ROOT


def test_the_wheel_diagnoses_a_question_away_from_the_checkout_without_torch(tmp_path):
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, ROOT]
    subprocess.run(build, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    script = (
        "import sys; sys.modules.update(torch=None, transformers=None, peft=None);"
        "import cellsleuth.cli; assert cellsleuth.cli.__file__.startswith(sys.argv[2]);"
        "cellsleuth.cli.main(['diagnose', sys.argv[1], '--json'])"
    )
    output = subprocess.check_output(
        [sys.executable, "-c", script, ROOT / "examples" / "question.txt", tmp_path],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(tmp_path / "site")},
    )
    drop = json.loads(output)["drops"][0]
    assert (drop["label"], drop["decided_by"]) == ("C6", "model")
