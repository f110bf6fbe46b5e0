"""Count the filled pauses that are recognised in synthetic speech, which espeak-ng makes.

python -m tests.benchmarks.spoken_fillers [CODE...]
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import clinic

FILLERS = 6
# Each has six filled pauses, spelt so that the voice draws them out.
SCRIPTS = {
    "de": "Ich war gestern, äh, beim Arzt. Ähm, er hat mir, äh, neue Tabletten gegeben. Dann bin "
    "ich, ähm, nach Hause gegangen, und habe, äh, mit meiner Tochter, ähm, gekocht.",
    "fr": "Hier, je suis allée, euh, chez le médecin. Euh, il m'a donné, euh, un médicament. "
    "Ensuite, euh, je suis rentrée, euh, à la maison, euh, avec ma fille.",
    "es": "Ayer fui, eh, al médico. Em, me dio unas, eh, pastillas nuevas. Después, em, volví a "
    "casa, y estuve, eh, cocinando con mi, eh, hija.",
    "pt": "Ontem eu fui, éh, ao médico. Ãhn, ele me deu, éh, um remédio novo. Depois, ãhn, voltei "
    "para casa, e fiquei, éh, cozinhando com a minha, éh, filha.",
    "zh": "我昨天，呃，去了医院。呃，医生给了我，呃，一些新的药。然后，呃，我回家了，呃，"
    "和我的女儿，呃，一起做饭。",
}
VOICES = {"pt": "pt-br", "zh": "cmn-latn-pinyin"}

if __name__ == "__main__":
    for code in sys.argv[1:] or SCRIPTS:
        with tempfile.TemporaryDirectory() as folder:
            path, voice = Path(folder, "speech.wav"), VOICES.get(code, code)
            command = ["espeak-ng", "-v", voice, "-s", "140", "-w", str(path), SCRIPTS[code]]
            subprocess.run(command, check=True)
            analysis = clinic.analyze(path, language=code, speakers=1)
        found = analysis.speakers[0].measures["filled_pauses"]
        heard = " ".join(word.text for word in analysis.transcript.words)
        print(f"{code}: {found} filled pauses for {FILLERS}. {heard}", flush=True)
