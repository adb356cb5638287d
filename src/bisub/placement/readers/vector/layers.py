"""What a CAD layer or block holds, judged by the words in its name."""

import re
import unicodedata
from enum import StrEnum
from typing import NamedTuple


class Role(StrEnum):
    """The part of a building that a layer, a block or a shape stands for."""

    WALL = "wall"
    DOOR = "door"
    WINDOW = "window"
    IGNORED = "ignored"
    HIDDEN = "hidden"
    UNNAMED = "unknown"


class LayerState(NamedTuple):
    """Whether a layer is off or frozen.

    Both hide the layer's own entities. Only freezing hides the whole of a block on it.
    """

    off: bool = False
    frozen: bool = False


class Layer(NamedTuple):
    """What a layer is taken for, and whether it is shown."""

    role: Role
    state: LayerState = LayerState()


# Plain words match whole; `*` stands for more letters. The first role to match wins, so that
# "wall dimensions" and "curtain wall" are not walls.
_WORDS = {
    Role.IGNORED: """
        *furn* mobel* moebel* *mobili* meuble* mueble* arred* meubel* mebl* мебел* 家具 가구
        case casework cabinet* equip* eqpm fixt* plumb* san sanit* plant* tree* chair* desk* table*
        *text* txt note* anno* iden tag tags label* title* ttlb frame border defpoints beschrift*
        dim dims dimen* *bemass* masse cota* cote* cotation* quot* размер* текст*
        标注 文字 寸法 치수
        grid* axis axes achse* eje* ось оси 轴线 stair* strs trepp* escal* лестн* 楼梯
        stem foot* found* fndn fundament* demo* roof* ceil* clng beam* head* ovhd elec* light*
    """,
    Role.DOOR: """
        *door* opening* tur ture turen *tuer* innentur* aussentur* porte portes porta portas
        puerta* deur* dorr* dør* ovi ovet drzwi dvere ajto* kapı* двер* 门 門 ドア 扉 建具 문
    """,
    Role.WINDOW: """
        *window* win glaz* glas* curtain* cwall *fenster* fenetre* vitr* ventana* finestr* janela*
        raam ramen fonster vindu* ikkuna* okn* ablak* pencere* окн* витраж* 窗 窓 창
    """,
    Role.WALL: """
        *wall *walls wall* partition* column* cols col pillar* *wand *wande *waende wanden *mauer*
        stutze* mur murs muro* muri muratur* cloison* poteau* pared* tabique* pilar* paret* pilastr*
        tramezz* alvenaria* muur muren *vagg* *væg* *vegg* seina* scian* stena steny zdi fal falak
        duvar* стен* стін* перегород* колонн* τοιχ* 墙 牆 壁 柱 벽 جدار جدران קיר*
    """,
}


def role_of(name: str) -> Role:
    """What the words in a name suggest, or `Role.UNNAMED` if they suggest nothing."""
    # A bound reference's layers are named "file$0$layer" or "file|layer".
    own = re.split(r"\$\d+\$|\|", name)[-1]
    text = _plain(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", own))
    return next((role for role, words in _PATTERNS.items() if words.search(text)), Role.UNNAMED)


def _plain(text: str) -> str:
    """Lower case, without accents."""
    letters = unicodedata.normalize("NFD", text.casefold())
    return unicodedata.normalize("NFC", "".join(c for c in letters if not unicodedata.combining(c)))


def _pattern(word: str) -> str:
    core = _plain(word.strip("*"))
    if unicodedata.east_asian_width(core[0]) == "W":  # These scripts put no space between words.
        return core
    before = "" if word.startswith("*") else r"(?<![^\W\d_])"
    after = "" if word.endswith("*") else r"(?![^\W\d_])"
    return before + core + after


_PATTERNS = {
    role: re.compile("|".join(map(_pattern, words.split()))) for role, words in _WORDS.items()
}
