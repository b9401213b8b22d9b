"""What portals and people call things. Words are folded, and each list runs from best to worst."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from airproof.data.reading.units import split_unit


def _words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


SITE = _words("""
    site siteid sitecode stationid stationcode airqualitystationeoicode eoicode airqualitystation aqsid
    aqssiteid napsid stationscode codesite codestation kodstacji meetlocatieid stationnumber sitenumber siteno
    stationno station locationid location sitename stationname locationname stationsname nomsite estacion
    estacao stazione istasyon istasyonadi stotis stacja messstelle σταθμος monitorid monitor sensorindex
    sensorid samplingpoint spaceid
""")
SITE_IN_PARTS = (_words("statecode countycode sitenum"), _words("statecode countycode sitenumber"))
INSTRUMENT = _words("poc samplingpoint methodcode discriminant sensorsid sensorid instrument instrumentid")
LONGITUDE = _words("longitude lon long lng sitelongitude stationlongitude longitud boylam ilguma")
LATITUDE = _words("latitude lat sitelatitude stationlatitude latitud enlem platuma")
VARIABLE = _words("""
    airpollutant pollutant parameter parametername variable pollutantid pollutantname species component
    schadstoff komponente polluant magnitud contaminante inquinante wskaznik parametre formula
""")
VALUE = _words("""
    value concentration samplemeasurement arithmeticmean measurement messwert wert valeur valor valore waarde
    wartosc deger conc reading result
""")
UNIT = _words("""
    unit units unitofmeasurement unitsofmeasure unitofmeasure reportingunits einheit unite unitedemesure
    unidad eenheid jednostka birim
""")
VALIDITY = _words("validity valid isvalid validite validez")
FLAG = _words("flag flags qc qa qcflag qaflag qualityflag qccode dataflag")
STATUS = _words("status")
DATE = _words("datetime timestamp date time day datum fecha data tarih ημερομηνια laikas zeit utc local epoch")
CLOCK = _words("""
    time hour hr hh hourending hourbeginning starttime endtime uhrzeit zeit stunde heure hora ora saat godzina
    valanda uur tijd ωρα
""")
DATE_PARTS = {
    "year": _words("year yr yyyy ano annee anno jahr yil rok metai"),
    "month": _words("month mo mon mm mes mois mese monat ay miesiac menuo"),
    "day": _words("day dy dd dia jour giorno tag gun dzien diena"),
    "hour": CLOCK,
    "minute": _words("minute min minuto"),
}
TOTALS = _words("total totals grandtotal sum mean average avg median min max minimum maximum count summe gesamt")

BLANK = frozenset(["", "na", "n/a", "#n/a", "nan", "null", "<na>", "nat"])
NO_NUMBER = BLANK | {
    *_words(r"- -- --- ---- – — . .. ... ? * \n none nil missing nodata nd n.d. n/d n.a. k.a. invalid invld"),
    *_words("calib <samp down maintenance offline error #value! #div/0! #num! #ref! #name? #null! #nv"),
    *("no data", "no value", "not available"),
}

POLLUTANTS = {
    "PM2.5": _words("pm25 pm25particulatematter pm25localconditions feinstaubpm25"),
    "PM10": _words("pm10 pm10particulatematter pm10total010umstp feinstaubpm10"),
    "PM1": _words("pm1"),
    "NO2": _words("no2 nitrogendioxide stickstoffdioxid"),
    "NO": _words("no nitricoxide nitrogenmonoxide"),
    "NOx": _words("nox noxasno2 nitrogenoxides nitrogenoxidesasnitrogendioxide"),
    "O3": _words("o3 ozone ozon"),
    "SO2": _words("so2 sulphurdioxide sulfurdioxide schwefeldioxid"),
    "CO": _words("co carbonmonoxide kohlenmonoxid"),
    "C6H6": _words("c6h6 benzene"),
}
_POLLUTANT_OF = {word: name for name, words in POLLUTANTS.items() for word in words}
_SHARED_CODES = {"1": "SO2", "8": "NO2"}
POLLUTANT_CODES = {  # by the column that holds them: the EEA's list, and Madrid's
    "pollutant": _SHARED_CODES
    | {"5": "PM10", "7": "O3", "9": "NOx", "10": "CO", "20": "C6H6", "38": "NO", "6001": "PM2.5"},
    "magnitud": _SHARED_CODES
    | {"6": "CO", "7": "NO", "9": "PM2.5", "10": "PM10", "12": "NOx", "14": "O3", "30": "C6H6"},
}


@lru_cache(maxsize=65536)
def fold(name: str) -> str:
    """Lower-case letters and digits, without accents, and without the second half of `City//Ville`."""
    plain = unicodedata.normalize("NFKD", name.split("//")[0]).lower().replace("ı", "i")
    return "".join(filter(str.isalnum, plain))


def stem(name: str) -> str:
    """Folded, and without what stands in brackets."""
    return fold(re.sub(r"\(.*?\)|\[.*?\]|</?sub>", "", name))


def pollutant(name: str) -> str | None:
    """The usual name of a pollutant, however a portal spells it."""
    bare = split_unit(name)[0]
    gloss = re.sub(r"\((hourly|daily) measured\)|\((no2|o3|so2|co|no)\)|</?sub>", "", bare, flags=re.I)
    return _POLLUTANT_OF.get(fold(bare)) or _POLLUTANT_OF.get(fold(gloss))


@lru_cache(maxsize=65536)
def loose(name: str) -> str:
    """A name without the differences that nobody means: case, spaces, underscores."""
    return re.sub(r"[\s_]+", "", unicodedata.normalize("NFKC", name).casefold())


def matches(wanted: str, names: Iterable[str]) -> list[str]:
    """The names that the user may mean, under the strictest comparison that finds any."""
    names = list(names)
    for form in (str, loose, lambda name: loose(split_unit(name)[0]), pollutant):
        if (key := form(wanted)) and (found := [name for name in names if form(name) == key]):
            return found
    return []
