"""Names of places that act in the news, and that may also end the name of a person or a company.

*France* does not abbreviate *Air France*, nor *Washington* *Denzel Washington*. A name of several
words needs no entry, because it cannot be mistaken for a surname.
"""

from spacy_srl.syntax.function_words import build_word_set

_COUNTRIES = """
afghanistan albania algeria andorra angola argentina armenia australia austria azerbaijan bahamas
bahrain bangladesh barbados belarus belgium belize benin bhutan bolivia bosnia botswana brazil
britain brunei bulgaria burma burundi cambodia cameroon canada chad chile china colombia comoros
congo croatia cuba cyprus czechia denmark djibouti dominica ecuador egypt england eritrea estonia
eswatini ethiopia fiji finland france gabon gambia georgia germany ghana greece greenland grenada
guatemala guinea guyana haiti holland honduras hungary iceland india indonesia iran iraq ireland
israel italy jamaica japan jordan kazakhstan kenya kiribati korea kosovo kuwait kyrgyzstan laos
latvia lebanon lesotho liberia libya liechtenstein lithuania luxembourg madagascar malawi malaysia
maldives mali malta mauritania mauritius mexico micronesia moldova monaco mongolia montenegro
morocco mozambique myanmar namibia nauru nepal netherlands nicaragua niger nigeria norway oman
pakistan palau palestine panama paraguay peru philippines poland portugal qatar romania russia
rwanda samoa scotland senegal serbia seychelles singapore slovakia slovenia somalia spain sudan
suriname sweden switzerland syria taiwan tajikistan tanzania thailand togo tonga tunisia turkey
turkmenistan tuvalu uganda ukraine uruguay uzbekistan vanuatu venezuela vietnam wales yemen zambia
zimbabwe
"""
_REGIONS = """
africa america asia europe oceania alabama alaska arizona arkansas california carolina colorado
connecticut dakota delaware florida hawaii idaho illinois indiana iowa kansas kentucky louisiana
maine maryland massachusetts michigan minnesota mississippi missouri montana nebraska nevada ohio
oklahoma oregon pennsylvania tennessee texas utah vermont virginia wisconsin wyoming alberta
manitoba ontario quebec queensland saskatchewan tasmania victoria
"""
_CAPITALS = """
ankara athens baghdad beijing berlin brussels cairo canberra caracas damascus delhi dublin havana
islamabad jerusalem kabul kiev kyiv lisbon london madrid moscow ottawa paris pyongyang riyadh rome
seoul taipei tehran tokyo vienna warsaw washington wellington
"""
PLACE_NAMES = build_word_set(_COUNTRIES + _REGIONS + _CAPITALS)
"""The names, in lowercase."""
