"""English word forms that no suffix rule derives."""

_PARADIGMS = """
abide abode; arise arose arisen; awake awoke awoken;
be am is are was were been being 's 're 'm ai s m r re; bear bore borne born; beat beaten;
become became; befall befell befallen; beget begot begotten; begin began begun; behold beheld;
bend bent; beseech besought; bid bade bidden; bind bound; bite bit bitten; bleed bled;
blow blew blown; break broke broken; breed bred; bring brought; build built; burn burnt;
buy bought; catch caught; choose chose chosen; cleave cleft clove cloven; cling clung;
clothe clad; come came; creep crept; deal dealt; dig dug; dive dove; do did done does;
draw drew drawn; dream dreamt; drink drank drunk; drive drove driven; dwell dwelt;
eat ate eaten; fall fell fallen; feed fed; feel felt; fight fought; find found; flee fled;
fling flung; fly flew flown; forbid forbade forbidden; forget forgot forgotten;
forgive forgave forgiven; forgo forwent forgone; forsake forsook forsaken; freeze froze frozen;
get got gotten; gild gilt; give gave given; go went gone goes gon; grind ground;
grow grew grown; hang hung; have has had 've 's 'd ve; hear heard; hew hewn; hide hid hidden;
hold held; keep kept; kneel knelt; know knew known; lay laid; lead led; lean leant; leap leapt;
learn learnt; leave left; lend lent; lie lay lain; light lit; lose lost; make made; mean meant;
meet met; mow mown; pay paid; plead pled; prove proven; ride rode ridden; ring rang rung;
rise rose risen; run ran; saw sawn; say said; see saw seen; seek sought; sell sold; send sent;
sew sewn; shake shook shaken; shave shaven; shear shorn; shine shone; shoe shod; shoot shot;
show shown; shrink shrank shrunk; sing sang sung; sink sank sunk; sit sat; slay slew slain;
sleep slept; slide slid; sling slung; slink slunk; smell smelt; smite smote smitten;
sneak snuck; sow sown; speak spoke spoken; speed sped; spell spelt; spend spent; spill spilt;
spin spun; spit spat; spoil spoilt; spring sprang sprung; stand stood; steal stole stolen;
stick stuck; sting stung; stink stank stunk; strew strewn; stride strode stridden;
strike struck stricken; string strung; strive strove striven; swear swore sworn; sweep swept;
swell swollen; swim swam swum; swing swung; take took taken; teach taught; tear tore torn;
tell told; think thought; throw threw thrown; tread trod trodden; wake woke woken; want wan;
wear wore worn; weave wove woven; weep wept; win won; wind wound; wreak wrought; wring wrung;
write wrote written; good better best; well better best; bad worse worst;
far farther further farthest furthest; life lives; half halves; shelf shelves
"""

PARADIGMS = [paradigm.split() for paradigm in _PARADIGMS.split(";")]
"""Each paradigm is a lemma followed by its irregular forms."""

PREFIXES = tuple("be fore inter mis out over par pre re un under up with".split())
"""Prefixes after which a verb keeps its irregular forms: *overtook*, *withheld*."""
