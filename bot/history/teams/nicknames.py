"""Clubs whose usual or official names cannot be worked out from those in the files."""

# A file's name, then the others.
_CLUBS = """
Tottenham: Spurs; Wolves: Wolverhampton, Wolverhampton Wanderers; Brighton: Brighton and Hove Albion, Brighton Hove
Nott'm Forest: Nottingham; Canadiens: Habs
M'gladbach: Gladbach; Hamburg: Hamburger SV; Hertha: Hertha Berlin; Bielefeld: Arminia Bielefeld, DSC Arminia Bielefeld
Barcelona: Barca; Ath Madrid: Atletico Madrid; Ath Bilbao: Athletic; Sociedad: Real Sociedad de Futbol
Betis: Real Betis Balompie; Celta: Celta Vigo; Espanol: Espanyol, Espanyol de Barcelona
Vallecano: Rayo Vallecano, Rayo Vallecano de Madrid
Juventus: Juve; Inter: Inter Milan, Internazionale, Internazionale Milano; Atalanta: Atalanta BC
Fiorentina: ACF Fiorentina; Genoa: Genoa CFC
Paris SG: PSG, Paris Saint Germain, Paris St-G; Lyon: Olympique Lyonnais; Lille: Lille OSC; Rennes: Stade Rennais
Brest: Stade Brestois; Strasbourg: Strasbourg Alsace; Auxerre: AJ Auxerre; Angers: Angers SCO
Montpellier: Montpellier HSC
PSV Eindhoven: PSV; AZ Alkmaar: AZ; Feyenoord: Feyenoord Rotterdam; Twente: Twente Enschede; Nijmegen: NEC, NEC Nijmegen
Zwolle: PEC Zwolle; Heracles: Heracles Almelo
Sp Lisbon: Sporting CP, Sporting Clube de Portugal; Benfica: Sport Lisboa e Benfica, SL Benfica
Sp Braga: Braga, Sporting Clube de Braga; Guimaraes: Vitoria Guimaraes; Estoril: GD Estoril Praia
"""
_ENTRIES = [club.split(": ") for line in _CLUBS.strip().splitlines() for club in line.split("; ")]
NICKNAMES = {other: name for name, others in _ENTRIES for other in others.split(", ")}
