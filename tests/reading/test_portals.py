"""Invented values in the shapes of portals' exports, and the real exports where they are at hand."""

import pytest

from airproof.data.reading import ReadOptions, read
from airproof.runtime.errors import InputError

HOURS = range(1, 25)
SHAPES = {
    "uk-air, two sites": (
        """
        Hourly measurement data supplied by UK-air on 13/02/2025
        All Data GMT hour ending
        Status: V=Verified P=Provisionaly Verified N=Not Verified S=Suspect
        Site Name,,"Ash Road",,,,"Birch Park",
        Latitude,,51.5,,,,52.5,
        Longitude,,-1.5,,,,-2.5,
        Date,Time,"Ozone",Status,"Nitrogen dioxide",Status,"Ozone",Status
        2024-01-01,01:00:00,40.5,V ugm-3,10,N ugm-3,No data,V ugm-3
        2024-01-01,02:00:00,41.5,V ugm-3,11,P ugm-3 (BAM),50,V ugm-3

        End
        """,
        """site,time,longitude,latitude,Ozone,Nitrogen dioxide
        Ash Road,2024-01-01 00:00,-1.5,51.5,40.5,10
        Ash Road,2024-01-01 01:00,-1.5,51.5,41.5,11
        Birch Park,2024-01-01 00:00,-2.5,52.5,,
        Birch Park,2024-01-01 01:00,-2.5,52.5,50,""",
    ),
    "uk-air, a site's year": (
        """
        Data supplied by UK-AIR on 1/2/2025
        All Data GMT hour ending
        Status: R =Ratified P=Provisional P*=As supplied
        ,,"Ash Road"
        Date,time,"Ozone",status,unit,"Carbon monoxide",status,unit
         
        31-12-2024,23:00,40.5,R,ugm-3,0.2,P*,mgm-3
        31-12-2024,24:00,,,,0.3,R,mgm-3
        """,  # noqa: W293
        """time,Ozone,Carbon monoxide
        2024-12-31 22:00,40.5,0.2
        2024-12-31 23:00,,0.3""",
    ),
    "epa aqs, hourly": (
        """
        "State Code","County Code","Site Num","Parameter Code","POC","Latitude","Longitude","Parameter Name","Date Local","Time Local","Date GMT","Time GMT","Sample Measurement","Units of Measure","Qualifier"
        "01","003","0010","44201",1,30.5,-99,"Ozone","2023-03-01","00:00","2023-03-01","06:00",0.02,"Parts per million",""
        "01","003","0010","44201",2,30.5,-99,"Ozone","2023-03-01","00:00","2023-03-01","06:00",0.04,"Parts per million",""
        "01","005","0010","44201",1,31.5,-87.5,"Ozone","2023-03-01","01:00","2023-03-01","07:00",0.05,"Parts per million",""
        """,  # noqa: E501
        """site,time,longitude,latitude,Ozone
        01-003-0010,2023-03-01 00:00,-99,30.5,0.03
        01-005-0010,2023-03-01 01:00,-87.5,31.5,0.05""",
    ),
    "cpcb": (
        """
        CENTRAL POLLUTION CONTROL BOARD,,,
        State,Delhi,,
        Station,"Lotus Lane, Delhi",,
        Parameter,"PM2.5,PM10",,
        From,13-01-2023T00:00:00Z 00:00,,
        ,,,
        From Date,To Date,PM2.5,PM10
        13-01-2023 00:00,13-01-2023 01:00,120.5,None
        13-01-2023 01:00,13-01-2023 02:00,None,210
        """,
        """site,time,PM2.5,PM10
        "Lotus Lane, Delhi",2023-01-13 00:00,120.5,
        "Lotus Lane, Delhi",2023-01-13 01:00,,210""",
    ),
    "uba": (
        """
        Bundesland;Stationscode;Stationsname;Schadstoff;Datum;Uhrzeit;Messwert;Einheit
        Hessen;DEXX001;Erle;"Feinstaub (PM₁₀)";'13.03.2020';'23:00';4;µg/m³
        Hessen;DEXX001;Erle;"Feinstaub (PM₁₀)";'13.03.2020';'24:00';-;µg/m³
        "Quelle: Messnetze"
        """,
        """site,time,Feinstaub (PM₁₀)
        DEXX001,2020-03-13 22:00,4
        DEXX001,2020-03-13 23:00,""",
    ),
    "geod'air": (
        """
        Date de début;Date de fin;code site;nom site;Polluant;valeur;valeur brute;unité de mesure;code qualité;validité
        2021/10/22 00:00:00;2021/10/22 01:00:00;FR99001;Orme;NO;1.1;1.125;µg-m3;A;1
        2021/10/22 01:00:00;2021/10/22 02:00:00;FR99001;Orme;NO;900;900;µg-m3;N;-1
        """,
        """site,time,NO
        FR99001,2021-10-22 00:00,1.1
        FR99001,2021-10-22 01:00,""",
    ),
    "openaq archive, over the change to summer time": (
        """
        location_id,sensors_id,location,datetime,lat,lon,parameter,units,value
        12,1,Elm,2024-03-31T01:00:00+01:00,50.1,8.1,pm25,µg/m³,5
        12,1,Elm,2024-03-31T03:00:00+02:00,50.1,8.1,pm25,µg/m³,6
        12,2,Elm,2024-03-31T03:00:00+02:00,50.1,8.1,o3,ppm,0.03
        """,
        """site,time,longitude,latitude,pm25,o3
        12,2024-03-31 01:00,8.1,50.1,5,
        12,2024-03-31 02:00,8.1,50.1,6,0.03""",
    ),
    "purpleair": (
        "time_stamp,sensor_index,pm2.5_atm\n1704067200,77,3.5\n1704070800,77,4.5\n",
        """site,time,pm2.5_atm
        77,2024-01-01 00:00,3.5
        77,2024-01-01 01:00,4.5""",
    ),
    "nsw": (
        """
        Hourly Averages Time Range: 13/01/2023 00:00 to 14/01/2023 00:00
        Date,Time,OAK NO2 1h average [pphm]
        13/01/2023,23:00,0.5
        13/01/2023,24:00,-0.1
        """,
        """time,OAK NO2 1h average [pphm]
        2023-01-13 22:00,0.5
        2023-01-13 23:00,-0.1""",
    ),
    "turkish network": (
        """
        Tarih;Çınar;
        ;PM10 ( µg/m3 );SO2 ( µg/m3 )
        13.01.2024 01:00:56;1.045,5;-
        13.01.2024 02:00:56;40,25;3,5
        """,
        """time,PM10 ( µg/m3 ),SO2 ( µg/m3 )
        2024-01-13 01:00,1045.5,
        2024-01-13 02:00,40.25,3.5""",
    ),
    "openair, with R's row names": (
        '"","date","code","site","no2"\n"1",2020-01-01,"X1","NA",NA\n"2",2020-01-01 01:00:00,"X1","NA",7\n',
        """site,time,code,no2
        NA,2020-01-01 00:00,X1,
        NA,2020-01-01 01:00,X1,7""",
    ),
    "pandas, two header rows": (
        "site,007,007,B,B\nvariable,no2,o3,no2,o3\ndate,,,,\n2020-01-01,1,2,3,4\n",
        """site,time,no2,o3
        007,2020-01-01 00:00,1,2
        B,2020-01-01 00:00,3,4""",
    ),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_shape(shape, lines):
    text, expected = SHAPES[shape]
    assert lines(text) == [line.strip() for line in expected.splitlines()]


def test_hours_as_columns(lines):
    names = ",".join(f"H{hour:02}//H{hour:02}" for hour in HOURS)
    values = ",".join(map(str, [-999, *HOURS[1:]]))
    head = "Pollutant//Polluant,NAPS ID//Identifiant SNPA,Date//Date"
    table = lines(f"File generated,2024-05-01\n\n{head},{names}\nNO2,010102,20230101,{values}\n")
    assert table[:3] == ["site,time,NO2", "010102,2023-01-01 00:00,", "010102,2023-01-01 01:00,2"]
    assert table[24:] == ["010102,2023-01-01 23:00,24"]


def test_hours_as_columns_with_flags_and_pollutant_codes(lines):
    names = ";".join(f"H{hour:02};V{hour:02}" for hour in HOURS)
    values = ";".join(f"{hour:05};{'N' if hour == 2 else 'V'}" for hour in HOURS)
    table = lines(f"ESTACION;MAGNITUD;ANO;MES;DIA;{names}\n4;10;2023;01;02;{values}\n")
    assert table[:3] == ["site,time,PM10", "4,2023-01-02 00:00,1", "4,2023-01-02 01:00,"]


def test_dummies_of_the_hour_are_not_hours_as_columns(load):
    names = ",".join(f"hour_{hour}" for hour in HOURS)
    assert load(f"date,pm10,{names}\n2023-01-02,5{',0' * 24}\n").table.frame.shape == (1, 26)


@pytest.mark.parametrize(
    ("file", "variable", "count", "mean", "sites"),
    [
        ("ukair_AirQualityDataHourly.csv", "NO2", 8737, 6.756, 1),
        ("AirQualityUCI.csv", "NO2(GT)", 7715, 113.091, 0),
        ("eea_ereporting_BETR740_PM10_2013.csv", "PM10", 7684, 29.796, 1),
        ("SPO.DE_DEBE065_PM2_dataGroup2.parquet", "PM2.5", 362, None, 1),
        ("epa_ad_viz_plotval_data.csv", "Daily Mean PM2.5 Concentration", 1470, None, 5),
        ("openaq.csv", "pm25", 1514, 8.223, 1),
        ("gios_2024_PM10_24g.xlsx", "PM10", 56584, 22.282, 160),
    ],
)
def test_real_export(shared_data, file, variable, count, mean, sites):
    frame = read(shared_data / "exports" / file, columns=[variable]).table.frame
    assert frame[variable].count() == count
    assert mean is None or frame[variable].mean() == pytest.approx(mean, abs=5e-4)
    assert len(set(frame.get("site", []))) == sites


def test_real_empty_download(shared_data):
    with pytest.raises(InputError, match=r"no rows.*empty"):
        read(shared_data / "exports" / "SPO.DE_DEBE065_NO2_dataGroup1.parquet")


def test_real_station_list_under_other_names(shared_data):
    files = [*(shared_data / "beijing").glob("*Chang*"), *(shared_data / "beijing").glob("*Stations*")]
    options = ReadOptions(rename_sites={"pingchang_aq": "Changping"})
    frame = read(files, options, columns=["PM2.5"]).table.frame
    assert (len(frame), frame["latitude"].count()) == (35064, 35064)
