"""The predicted surface as a NetCDF file under the CF conventions."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from airproof.data.table import DEGREES, MICROGRAMS

if TYPE_CHECKING:
    from airproof.validation.maps.result import Maps

AXES = {
    "longitude": ("lon", {"standard_name": "longitude", "units": "degrees_east", "axis": "X"}),
    "latitude": ("lat", {"standard_name": "latitude", "units": "degrees_north", "axis": "Y"}),
    "x_km": ("x", {"standard_name": "projection_x_coordinate", "units": "km", "axis": "X"}),
    "y_km": ("y", {"standard_name": "projection_y_coordinate", "units": "km", "axis": "Y"}),
}
WGS84 = {
    "grid_mapping_name": "latitude_longitude",
    "semi_major_axis": 6378137.0,
    "inverse_flattening": 298.257223563,
    "crs_wkt": 'GEOGCS["WGS 84",DATUM["WGS_1984",SPHEROID["WGS 84",6378137,298.257223563]],'
    'PRIMEM["Greenwich",0],UNIT["degree",0.0174532925199433],AUTHORITY["EPSG","4326"]]',
}
NO_VALUE = -9999.0


def write_netcdf(maps: "Maps", path: Path) -> None:
    import netCDF4

    surface, raster = maps.surface, maps.raster
    with netCDF4.Dataset(path, "w") as dataset:
        dataset.setncatts({"Conventions": "CF-1.8", "title": f"Daily {maps.target}, predicted by {maps.model}"})
        dimensions = _write_axes(dataset, maps)
        for name, attributes in _layers(maps).items():
            variable = dataset.createVariable(
                name,
                "f4",
                dimensions,
                zlib=True,
                complevel=1,
                fill_value=NO_VALUE,
                chunksizes=(1, *raster.cell.shape),
            )
            variable.setncatts(attributes | ({"grid_mapping": "crs"} if "crs" in dataset.variables else {}))
        for days in surface.slabs(raster.cell.size):
            for name, values in _values(maps, days).items():
                dataset[name][days] = np.ma.masked_invalid(raster.image(values))


def _write_axes(dataset: Any, maps: "Maps") -> list[str]:
    days, raster = maps.surface.days, maps.raster
    time = {
        "standard_name": "time",
        "units": f"days since {days[0]:%Y-%m-%d}",
        "calendar": "standard",
        "axis": "T",
    }
    x, y = (AXES[name] for name in raster.coordinates)
    axes = [(("time", time), (days - days[0]).days.to_numpy()), (y, raster.y), (x, raster.x)]
    for (name, attributes), values in axes:
        dataset.createDimension(name, len(values))
        dataset.createVariable(name, "f8", (name,)).setncatts(attributes)
        dataset[name][:] = values
    if raster.coordinates == DEGREES:
        dataset.createVariable("crs", "i4").setncatts(WGS84)
    return list(dataset.dimensions)


def _layers(maps: "Maps") -> dict[str, dict[str, Any]]:
    unit = {"units": "ug m-3" if maps.unit == MICROGRAMS else maps.unit} if maps.unit else {}
    layers: dict[str, dict[str, Any]] = {"predicted": {"long_name": f"predicted daily {maps.target}", **unit}}
    if maps.intervals:
        for side in ("lower", "upper"):
            layers[side] = {
                "long_name": f"{side} end of the {maps.intervals.level:.0%} prediction interval",
                **unit,
            }
    if np.isfinite(maps.threshold):
        layers["dissimilarity"] = {
            "long_name": "dissimilarity index",
            "units": "1",
            "threshold": maps.threshold,
        }
        layers["applicable"] = {
            "long_name": "within the area of applicability",
            "flag_values": np.array([0, 1], "f4"),
            "flag_meanings": "outside inside",
        }
    return layers


def _values(maps: "Maps", days: slice) -> dict[str, Any]:
    predicted, dissimilarity = maps.surface.predicted[days], maps.surface.dissimilarity[days]
    values: dict[str, Any] = {"predicted": predicted}
    if maps.intervals:
        values["lower"], values["upper"] = maps.intervals.quantiles.around(predicted.astype(float))
    if np.isfinite(maps.threshold):
        inside = np.where(np.isnan(predicted), np.nan, dissimilarity <= maps.threshold)
        values |= {"dissimilarity": dissimilarity, "applicable": inside}
    return values
