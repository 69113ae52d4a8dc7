#!/usr/bin/env bash
# Makes the .deb, unpacks it somewhere else, and uses what it holds: check.sh BUILD CPACK
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

"$2" --config "$1/CPackConfig.cmake" -B "$work" -D CPACK_DEBIAN_COMPRESSION_TYPE=none
dpkg-deb --extract ./*.deb "a root"
dpkg-deb --field ./*.deb Depends | grep libqt6widgets6
[[ ${CAGTP_HAS_GDAL:-} != ON ]] || dpkg-deb --field ./*.deb Depends | grep libgdal
usr="$work/a root/usr"
desktop-file-validate "$usr/share/applications/cagtp-studio.desktop"
test -s "$usr/share/icons/hicolor/scalable/apps/cagtp-studio.svg"
if find "$usr" -type f \( -path '*/bin/*' -o -name '*.so' \) -exec readelf -d {} + | grep -F "$1"; then
  echo "An installed file looks for libraries in the build folder." >&2
  exit 1
fi

export HOME=$work XDG_CONFIG_HOME=$work XDG_DATA_HOME=$work QT_QPA_PLATFORM=offscreen
"$usr/bin/cagtp" run kmeans --device cpu --mode queue --repeats 1 --set starts=1 --json \
  --trace run.cagtp --output map.npy | grep '"verified": true'
cp "$usr/share/doc/cagtp/docs/examples/quadrature.cu" .
XDG_CACHE_HOME=$work "$usr/bin/cagtp" run quadrature.cu --device cpu --mode all --set from=1e-3 \
  --repeats 1 --json | grep '"options": "--mode'
"$usr/bin/cagtp" record -o nothing.cagtp -- true || test "${CAGTP_HAS_CUDA:-}" != ON
"$usr/bin/cagtp-studio" --run chain --device cpu --screenshot window.png
test -s window.png

# The desktop knows a trace by its first bytes, whatever its name.
update-mime-database "$usr/share/mime" 2>/dev/null
grep -aq CAGTP "$usr/share/mime/magic"
