#include <hdf5.h>
#include <hdf5_hl.h>
#include <netcdf.h>

#include "engine/data/detail/raster_container.hpp"
#include "tests/data/scene_files.hpp"

namespace cagtp::data::cubes {
namespace {

/// Written with the library itself, as the products are.
class Hdf5File {
 public:
  explicit Hdf5File(const std::filesystem::path& path)
      : file_(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT)),
        links_(H5Pcreate(H5P_LINK_CREATE)) {
    H5Pset_create_intermediate_group(links_, 1);
  }
  Hdf5File(const Hdf5File&) = delete;
  Hdf5File& operator=(const Hdf5File&) = delete;
  ~Hdf5File() {
    H5Pclose(links_);
    H5Fclose(file_);
  }

  Hdf5File& array(const std::string& name, const Sides& shape, const Numbers& values,
                  hid_t type = H5T_NATIVE_INT16, const Sides& chunk = {}) {
    const hid_t layout = H5Pcreate(H5P_DATASET_CREATE);
    if (const std::vector<hsize_t> sides(chunk.begin(), chunk.end()); !sides.empty()) {
      H5Pset_chunk(layout, static_cast<int>(sides.size()), sides.data());
      H5Pset_deflate(layout, 1);
    }
    const std::vector<hsize_t> sides(shape.begin(), shape.end());
    write(name, type, H5Screate_simple(static_cast<int>(sides.size()), sides.data(), nullptr),
          layout, H5T_NATIVE_DOUBLE, values.data());
    H5Pclose(layout);
    return *this;
  }

  Hdf5File& text(const std::string& name, const char* text) {
    const hid_t type = H5Tcopy(H5T_C_S1);
    H5Tset_size(type, H5T_VARIABLE);
    write(name, type, H5Screate(H5S_SCALAR), H5P_DEFAULT, type, static_cast<const void*>(&text));
    H5Tclose(type);
    return *this;
  }

  Hdf5File& say(const std::string& of, const char* name, const Numbers& values) {
    EXPECT_GE(H5LTset_attribute_double(file_, of.c_str(), name, values.data(), values.size()), 0);
    return *this;
  }

  Hdf5File& say_text(const std::string& of, const char* name, const char* text) {
    EXPECT_GE(H5LTset_attribute_string(file_, of.c_str(), name, text), 0);
    return *this;
  }

 private:
  void write(const std::string& name, hid_t type, hid_t space, hid_t layout, hid_t given,
             const void* values) const {
    const hid_t array = H5Dcreate2(file_, name.c_str(), type, space, links_, layout, H5P_DEFAULT);
    EXPECT_GE(H5Dwrite(array, given, H5S_ALL, H5S_ALL, H5P_DEFAULT, values), 0);
    H5Dclose(array);
    H5Sclose(space);
  }

  hid_t file_;
  hid_t links_;
};

class NetcdfFile {
 public:
  using Dimensions = std::vector<std::pair<const char*, std::size_t>>;

  /// A dimension called "record" is unlimited.
  NetcdfFile(const std::filesystem::path& path, const Dimensions& dimensions,
             int format = NC_NETCDF4) {
    EXPECT_EQ(nc_create(path.c_str(), format, &file_), NC_NOERR);
    for (const auto& [name, length] : dimensions) {
      sides_[name].second = length;
      nc_def_dim(file_, name, name == std::string_view{"record"} ? NC_UNLIMITED : length,
                 &sides_[name].first);
    }
  }
  NetcdfFile(const NetcdfFile&) = delete;
  NetcdfFile& operator=(const NetcdfFile&) = delete;
  ~NetcdfFile() {
    nc_enddef(file_);
    for (const Variable& each : variables_) {
      const Sides origin(each.shape.size());
      EXPECT_EQ(nc_put_vara_double(each.group, each.id, origin.data(), each.shape.data(),
                                   each.values.data()),
                NC_NOERR);
    }
    nc_close(file_);
  }

  NetcdfFile& array(const std::string& name, const std::vector<const char*>& dimensions,
                    Numbers values, nc_type type = NC_FLOAT) {
    Variable& added = variables_.emplace_back(Variable{file_, 0, {}, std::move(values)});
    const std::size_t slash = name.find('/');
    if (slash != std::string::npos &&
        nc_inq_grp_ncid(file_, name.substr(0, slash).c_str(), &added.group) != NC_NOERR) {
      nc_def_grp(file_, name.substr(0, slash).c_str(), &added.group);
    }
    std::vector<int> ids;
    for (const char* dimension : dimensions) {
      ids.push_back(sides_.at(dimension).first);
      added.shape.push_back(sides_.at(dimension).second);
    }
    EXPECT_EQ(nc_def_var(added.group, name.substr(slash + 1).c_str(), type,
                         static_cast<int>(ids.size()), ids.data(), &added.id),
              NC_NOERR);
    return *this;
  }

  /// Of the latest array; before the first, of the file.
  NetcdfFile& say(const char* name, const Numbers& values, nc_type type = NC_DOUBLE) {
    const Variable& of = latest();
    EXPECT_EQ(nc_put_att_double(of.group, of.id, name, type, values.size(), values.data()),
              NC_NOERR);
    return *this;
  }

  NetcdfFile& say_text(const char* name, const std::string& text) {
    const Variable& of = latest();
    EXPECT_EQ(nc_put_att_text(of.group, of.id, name, text.size(), text.data()), NC_NOERR);
    return *this;
  }

 private:
  struct Variable {
    int group = 0;
    int id = NC_GLOBAL;
    Sides shape = {};
    Numbers values = {};
  };

  [[nodiscard]] Variable latest() const {
    return variables_.empty() ? Variable{file_} : variables_.back();
  }

  int file_ = 0;
  std::map<std::string, std::pair<int, std::size_t>> sides_;
  std::vector<Variable> variables_;
};

using Hdf5Scenes = SceneFiles;
using NetcdfScenes = SceneFiles;
using Products = SceneFiles;

bool names(const Georeference& place, const char* system) {
  return place.projection.find(system) != std::string::npos;
}

TEST_F(Hdf5Scenes, TheLengthOfTheWavelengthsFindsTheBands) {
  for (const auto& [order, shape] :
       {std::pair{"rcb", Sides{5, 7, 3}}, {"rbc", {5, 3, 7}}, {"brc", {3, 5, 7}}}) {
    Hdf5File(at("a.h5"))
        .array("flight/cube", shape, stored(shape, order), H5T_STD_I16BE, {2, 2, 3})
        .array("flight/meta/Wavelengths", {3}, {0.5, 0.6, 0.9}, H5T_NATIVE_DOUBLE)
        .say_text("flight/meta/Wavelengths", "units", "microns");
    const Scene scene = on_disk(at("a.h5"));
    EXPECT_TRUE(holds(scene, {5, 7, 3})) << order;
    EXPECT_EQ(scene.wavelengths, (Numbers{0.5, 0.6, 0.9}));
    EXPECT_EQ(scene.wavelength_unit, "µm");
  }
}

TEST_F(Hdf5Scenes, SidesThatNothingDeclaresAreAskedFor) {
  for (const Sides& shape : {Sides{9, 11, 4}, {6, 6, 6}, {5, 6, 25}, {17, 18, 19}}) {
    Hdf5File(at("a.h5")).array("cube", shape, stored(shape, "rcb"));
    EXPECT_TRUE(refused(at("a.h5"), {"/cube", "--set axes=rows,columns,bands"}));
    EXPECT_TRUE(holds(on_disk(at("a.h5"), {}, "rows,columns,bands"), shape));
  }
  EXPECT_TRUE(refused(at("a.h5"), {"3 sides", "each once"}, {}, "rows,rows,bands"));
  Hdf5File(at("a.h5"))
      .array("cube", {4, 9, 4}, stored({4, 9, 4}, "rcb"))
      .array("wavelength", {4}, {1, 2, 3, 4});
  EXPECT_TRUE(refused(at("a.h5"), {"which side"}));
}

TEST_F(Hdf5Scenes, RowsAreRightAcrossChunksAndSlabs) {
  const Sides shape{300, 29, 11};
  for (const Sides& chunk : {Sides{}, {7, 9, 4}}) {
    Hdf5File(at("a.h5")).array("cube", shape, stored(shape, "rcb"), H5T_NATIVE_FLOAT, chunk);
    EXPECT_TRUE(holds(on_disk(at("a.h5"), {}, "rows,columns,bands"), shape));
    // Without them, a chunk would be unpacked once for each of its rows.
    EXPECT_EQ(detail::Container(at("a.h5"), "HDF5").arrays.at(0)->chunk, chunk);
  }
}

TEST_F(Hdf5Scenes, NoDataIsKnownByItsUsualNames) {
  for (const char* name : {"Data_Ignore_Value", "data ignore value", "missing_value", "NoData"}) {
    Hdf5File(at("a.h5")).array("r", {2, 5, 6}, stored({2, 5, 6}, "brc")).say("r", name, {-77});
    EXPECT_EQ(read_scene(at("a.h5")).no_data, -77) << name;
  }
}

TEST_F(Hdf5Scenes, SignedBytesKeepTheirSign) {
  Hdf5File(at("a.h5")).array("r", {2, 3}, {-128, -7, 0, 1, 2, 127}, H5T_NATIVE_INT8);
  EXPECT_EQ(read_scene(at("a.h5")).values, (std::vector<float>{-128, -7, 0, 1, 2, 127}));
  EXPECT_TRUE(refused(at("a.h5"), {"no image named \"s\"", "\"/r\" (2 × 3)"}, "s"));
}

TEST_F(Hdf5Scenes, ArraysAreListedAndChosenByTheirWholeNames) {
  Hdf5File(at("a.h5"))
      .array("early pass/cube", {2, 4, 5}, stored({2, 4, 5}, "brc"))
      .array("late pass/cube", {3, 4, 5}, stored({3, 4, 5}, "brc"))
      .array("truth", {4, 5}, Numbers(20, 6));
  EXPECT_TRUE(refused(at("a.h5"), {"/early pass/cube", "/late pass/cube", "--set variable=NAME"}));
  EXPECT_TRUE(refused(at("a.h5"), {"several arrays named"}, "cube"));
  EXPECT_TRUE(holds(on_disk(at("a.h5"), "/late pass/cube"), {4, 5, 3}));
  const Scene early = on_disk(at("a.h5"), "//early_pass/cube");
  EXPECT_TRUE(holds(early, {4, 5, 2}));
  EXPECT_EQ(read_ground_truth(at("a.h5"), early).classes, std::vector<std::uint16_t>(20, 6));
}

TEST_F(NetcdfScenes, NamesOfDimensionsDecideAndRowsStayInOrder) {
  const NetcdfFile::Dimensions sides{{"time", 1}, {"y", 4}, {"x", 4}, {"band", 4}};
  for (const auto& [order, dimensions] : {std::pair{"brc", std::vector{"band", "y", "x"}},
                                          {"rcb", {"time", "y", "x", "band"}},
                                          {"cbr", {"x", "band", "y"}}}) {
    NetcdfFile(at("a.nc"), sides).array("v", dimensions, stored({4, 4, 4}, order));
    const Scene scene = on_disk(at("a.nc"));
    EXPECT_TRUE(holds(scene, {4, 4, 4})) << order;
    EXPECT_TRUE(scene.georeference.transform.empty());
  }
  NetcdfFile(at("a.nc"), sides)
      .array("v", {"band", "y", "x"}, stored({4, 4, 4}, "brc"))
      .array("x", {"x"}, {0, 1, 2, 3})
      .array("y", {"y"}, {0, 1, 2, 3});
  EXPECT_TRUE(holds(on_disk(at("a.nc")), {4, 4, 4}));
}

TEST_F(NetcdfScenes, CoordinatesPutNorthAtTheTop) {
  for (const bool rising : {false, true}) {
    NetcdfFile(at("a.nc"), {{"k", 2}, {"lat", 3}, {"lon", 4}})
        .array("v", {"k", "lat", "lon"}, stored({2, 3, 4}, "brc"))
        .array("k", {"k"}, {560, 865})
        .say_text("units", "nm")
        .array("lat", {"lat"}, rising ? Numbers{50, 50.5, 51} : Numbers{51, 50.5, 50})
        .array("lon", {"lon"}, {7, 7.25, 7.5, 7.75})
        .say_text("units", "degrees_east");
    const Scene scene = on_disk(at("a.nc"));
    EXPECT_TRUE(holds(scene, {3, 4, 2}, [&](auto row, auto column, auto band) {
      return value_at(rising ? 2 - row : row, column, band);
    }));
    EXPECT_EQ(scene.georeference.transform, (Numbers{6.875, 0.25, 0, 51.25, 0, -0.5}));
    EXPECT_TRUE(names(scene.georeference, "WGS 84"));
    EXPECT_EQ(scene.wavelengths, (Numbers{560, 865}));
  }
}

TEST_F(NetcdfScenes, PackingAndEveryKindOfMissingValueAreRead) {
  NetcdfFile(at("a.nc"), {{"y", 2}, {"x", 3}}, NC_CLOBBER)
      .array("v", {"y", "x"}, {-2, 8, -1, 300, 7, -20000}, NC_SHORT)
      .say_text("_Unsigned", "true")
      .say("_FillValue", {-1}, NC_SHORT)
      .say("missing_value", {300}, NC_SHORT)
      .say("valid_range", {8, -3}, NC_SHORT)
      .say("scale_factor", {2.5})
      .say("add_offset", {-4});
  const Scene scene = on_disk(at("a.nc"));
  const Numbers expected{NAN, 8, 65535, NAN, NAN, 45536};
  EXPECT_TRUE(holds(scene, {2, 3, 1}, [&](auto row, auto column, auto /*band*/) {
    return expected[3 * row + column];
  }));
  EXPECT_EQ(scene.no_data, 65535);
  EXPECT_EQ(scene.scale, Numbers{2.5});
  EXPECT_EQ(scene.offset, Numbers{-4});
}

TEST_F(NetcdfScenes, AFileThatLacksItsLastValueIsRefusedInEveryFormat) {
  for (const int format : {NC_CLOBBER, NC_64BIT_OFFSET, NC_NETCDF4}) {
    for (const char* first : {"band", "record"}) {
      NetcdfFile(at("a.nc"), {{first, 3}, {"y", 5}, {"x", 7}}, format)
          .say_text("title", "odd")
          .array("times", {first}, {1, 2, 3}, NC_SHORT)
          .array("v", {first, "y", "x"}, stored({3, 5, 7}, "brc"));
      EXPECT_TRUE(holds(on_disk(at("a.nc")), {5, 7, 3})) << format;
      for (const std::uintmax_t size : {std::filesystem::file_size(at("a.nc")) - 1, 40UL}) {
        std::filesystem::resize_file(at("a.nc"), size);
        EXPECT_TRUE(refused(at("a.nc"), {"is cut"})) << format << first << size;
      }
    }
  }
}

TEST_F(Products, Neon) {
  const std::string group = "HARV/Reflectance";
  const std::string cube = group + "/Reflectance_Data";
  Hdf5File(at("a.h5"))
      .array(cube, {5, 5, 5}, stored({5, 5, 5}, "rcb"), H5T_NATIVE_INT16, {2, 3, 2})
      .say(cube, "Data_Ignore_Value", {-9999})
      .say(cube, "Scale_Factor", {10000})
      .say_text(cube, "Interleave", "BSQ")
      .say(group, "Band_Window_1_Nanometers", {1340, 1445})
      .say(group, "Band_Window_2_Nanometers", {1790, 1955})
      .array(group + "/Metadata/Ancillary_Imagery/Weather_Quality_Indicator", {5, 5, 3},
             Numbers(75))
      .array(group + "/Metadata/Spectral_Data/Wavelength", {5}, {400, 1400, 1600, 1900, 2200})
      .text(group + "/Metadata/Coordinate_System/EPSG Code", "32618")
      .text(group + "/Metadata/Coordinate_System/Map_Info",
            "UTM,  1.000,  1.000,  732000.00,  4714000.0,  2.0000000,  2.0000000,  18,  North,  "
            "WGS-84,  units=Meters, 0");
  const Scene scene = on_disk(at("a.h5"));
  EXPECT_TRUE(holds(scene, {5, 5, 5}));
  EXPECT_EQ(scene.wavelengths, (Numbers{400, 1400, 1600, 1900, 2200}));
  EXPECT_EQ(scene.bad_bands, (Sides{1, 3}));
  EXPECT_EQ(scene.no_data, -9999);
  EXPECT_EQ(scene.scale, Numbers(5, 1e-4));
  EXPECT_EQ(scene.georeference.transform, (Numbers{732000, 2, 0, 4714000, 0, -2}));
  EXPECT_TRUE(names(scene.georeference, "UTM zone 18N"));
}

TEST_F(Products, Prisma) {
  const std::string fields = "HDFEOS/SWATHS/PRS_L2D_HCO/Data Fields/";
  Numbers vnir = stored({2, 4, 3}, "rbc");
  Numbers swir = stored({2, 3, 3}, "rbc");
  for (Numbers* cube : {&vnir, &swir}) {
    for (std::size_t at = 0; at < cube->size() / 2; at += 3) {
      (*cube)[at] = 0;  // all of the first pixel
    }
  }
  swir[1] = 0;  // one band of the second
  Hdf5File(at("a.he5"))
      .array(fields + "VNIR_Cube", {2, 4, 3}, vnir, H5T_NATIVE_UINT16)
      .array(fields + "SWIR_Cube", {2, 3, 3}, swir, H5T_NATIVE_UINT16)
      .array(fields + "VNIR_PIXEL_L2_ERR_MATRIX", {2, 4, 3}, Numbers(24), H5T_NATIVE_UINT8)
      .say("/", "List_Cw_Vnir", {0, 970, 700, 410})
      .say("/", "List_Cw_Vnir_Flags", {0, 1, 0, 1})
      .say("/", "List_Cw_Swir", {2490, 950, 0})
      .say("/", "L2ScaleVnirMin", {0})
      .say("/", "L2ScaleVnirMax", {1})
      .say("/", "L2ScaleSwirMin", {0.25})
      .say("/", "L2ScaleSwirMax", {0.75})
      .say("/", "Epsg_Code", {32632})
      .say("/", "Product_ULcorner_easting", {610015})
      .say("/", "Product_ULcorner_northing", {5020015})
      .say("/", "Product_LRcorner_easting", {610075})
      .say("/", "Product_LRcorner_northing", {5019985});
  const Scene scene = on_disk(at("a.he5"));
  EXPECT_TRUE(holds(scene, {2, 3, 5}, [](std::size_t row, std::size_t column, std::size_t band) {
    return row == 0 && column == 0 ? NAN
           : row == 0 && column == 1 && band == 4
               ? 0
               : value_at(row, column, Sides{3, 2, 1, 1, 0}[band]);
  }));
  EXPECT_EQ(scene.wavelengths, (Numbers{410, 700, 970, 950, 2490}));
  EXPECT_EQ(scene.bad_bands, Sides{1});
  EXPECT_EQ(scene.scale, (Numbers{1 / 65535., 1 / 65535., 1 / 65535., .5 / 65535, .5 / 65535}));
  EXPECT_EQ(scene.offset, (Numbers{0, 0, 0, 0.25, 0.25}));
  EXPECT_EQ(scene.georeference.transform, (Numbers{610000, 30, 0, 5020030, 0, -30}));
  EXPECT_TRUE(names(scene.georeference, "UTM zone 32N"));
  EXPECT_EQ(on_disk(at("a.he5"), "SWIR_Cube").wavelengths, (Numbers{950, 2490}));
}

TEST_F(Products, EmitIsPutOnItsGrid) {
  const Numbers transform{-112.5, 0.0005, 0, 38.25, 0, -0.0005};
  Numbers across{0, 1, 0, 1, 2, 2, 3, 3, 0};
  const Numbers down{0, 2, 0, 1, 2, 2, 1, 2, 0};
  const auto write = [&] {
    NetcdfFile(at("a.nc"),
               {{"downtrack", 2}, {"crosstrack", 3}, {"bands", 3}, {"ortho_y", 3}, {"ortho_x", 3}})
        .say("geotransform", transform)
        .array("reflectance", {"downtrack", "crosstrack", "bands"}, stored({2, 3, 3}, "rcb"))
        .say("_FillValue", {-9999}, NC_FLOAT)
        .array("sensor_band_parameters/wavelengths", {"bands"}, {381, 1380, 2400})
        .say_text("units", "nm")
        .array("sensor_band_parameters/fwhm", {"bands"}, {8, 8, 8})
        .array("sensor_band_parameters/good_wavelengths", {"bands"}, {1, 0, 1}, NC_UBYTE)
        .array("location/glt_x", {"ortho_y", "ortho_x"}, across, NC_INT)
        .array("location/glt_y", {"ortho_y", "ortho_x"}, down, NC_INT);
  };
  write();
  {
    const Scene scene = on_disk(at("a.nc"));
    EXPECT_TRUE(holds(scene, {3, 3, 3}, [&](std::size_t row, std::size_t column, std::size_t band) {
      const auto x = static_cast<std::size_t>(across[3 * row + column]);
      const auto y = static_cast<std::size_t>(down[3 * row + column]);
      return x == 0 ? NAN : value_at(y - 1, x - 1, band);
    }));
    EXPECT_EQ(scene.georeference.transform, transform);
    EXPECT_TRUE(names(scene.georeference, "WGS 84"));
    EXPECT_EQ(scene.wavelengths, (Numbers{381, 1380, 2400}));
    EXPECT_EQ(scene.bad_bands, Sides{1});
    EXPECT_EQ(scene.no_data, -9999);
  }
  across[4] = 4;
  write();
  EXPECT_TRUE(refused(at("a.nc"), {"column 4", "variable=reflectance"}));
  const Scene swath = on_disk(at("a.nc"), "reflectance");
  EXPECT_TRUE(holds(swath, {2, 3, 3}));
  EXPECT_TRUE(swath.georeference.transform.empty());
}

}  // namespace
}  // namespace cagtp::data::cubes
