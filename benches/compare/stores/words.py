"""Made-up prose, code and ids. A seed always gives the same."""

import base64
import json
import random
from datetime import datetime, timezone
from itertools import accumulate

COMMON = "the a of to and in is it that for with this not on as be are we can should now when"
ONSETS = "b br c ch cl d f fl g gl h j k l m n p pl qu r s sh sl st t th tr v w z"
VOWELS = "a e i o u ai ea io oo ou"
CODAS = "n r s t l m ck ng st"
FOREIGN = ["pêche", "Glasür", "→", "°C", "釉薬", "窯の温度", "обжиг", "✅", "🏺", "—"]
PROSE = [
    "{} {} {} {} {} {} {}. ",
    "{} {} {}, {} {} {} {} {}. ",
    "{} `{}` {} {} {}:\n\n",
    "- {} {} {} {}\n",
]
CODE = [
    "    let {}_{} = {}.{}(&{}, {}_{})?;\n",
    "    if ({}.{} !== {}) {{ return {}({}, [{}]); }}\n",
    "def {}_{}(self, {}: {}, {}=None) -> {}:\n",
    "        # {} {} {} {} {} {} {} {}\n",
    "    // {} {} {} {} {} {} {}\n",
    'import {{ {}, {} }} from "./{}/{}";\n',
    "\t{}.{}.{}({}.{}, {}.{});\r\n",
    "    at {}.{} (C:\\{}\\{}.ts:41)\n",
    "\x1b[32m{} {} {}_{}::{}_{} {} {}\n",
    '    "{}": "{}",\n',
    "}}\n\n",
]
CODE_WEIGHTS = [6, 4, 3, 2, 2, 5, 5, 5, 3, 5, 12]


def compact(value):
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


class Words(random.Random):
    """Each text is a stretch of 100,000 lines, in which 50,000 words follow Zipf's law."""

    def __init__(self, seed):
        super().__init__(seed)
        parts = [ONSETS.split(), VOWELS.split(), CODAS.split() + [""] * 9]
        syllables = ["".join(map(self.choice, parts)) for _ in range(5000)]
        made_up = ["".join(self.choices(syllables, k=self.randint(1, 3))) for _ in range(50_000)]
        self.words = COMMON.split()[:9] + FOREIGN + COMMON.split()[9:] + made_up
        self.weights = list(accumulate(1 / rank for rank in range(4, len(self.words) + 4)))
        self.all_prose = self.lines(PROSE, [4, 4, 1, 1])
        self.all_code = self.lines(CODE, CODE_WEIGHTS)
        self.now = 1_767_225_600_000

    def lines(self, shapes, weights):
        shapes = self.choices(shapes, weights, k=100_000)
        return "".join(shape.format(*self.some(8)) for shape in shapes)

    def some(self, count):
        return self.choices(self.words, cum_weights=self.weights, k=count)

    def size(self, median, spread=1.0, most=180_000):
        """Most are small, and a few are very large."""
        return min(int(median * self.lognormvariate(0, spread)), most)

    def stretch(self, text, median, spread):
        size = 4 + self.size(median, spread)
        start = self.randrange(len(text) - size)
        return text[start : start + size]

    def prose(self, median, spread=1.0):
        return "So" + self.stretch(self.all_prose, median, spread)

    def code(self, median, spread=1.0):
        return self.stretch(self.all_code, median, spread)

    def sealed(self, median):
        return base64.b64encode(self.randbytes(self.size(median * 0.75))).decode()

    def path(self):
        return "/home/dev/projects/kiln/src/{}/{}.ts".format(*self.some(2))

    def key(self, prefix):
        return f"{prefix}_{self.getrandbits(96):024x}"

    def uuid(self):
        digits = f"{self.getrandbits(128):032x}"
        return "-".join([digits[:8], digits[8:12], digits[12:16], digits[16:20], digits[20:]])

    def millis(self):
        self.now += self.randrange(100, 9000)
        return self.now

    def time(self):
        time = datetime.fromtimestamp(self.millis() / 1000, timezone.utc)
        return time.isoformat(timespec="milliseconds").replace("+00:00", "Z")
