#pragma once

#include <QTextBrowser>

namespace cagtp::ui {

/// A window on the pages of docs/, which are built into the program.
class Manual : public QTextBrowser {
  Q_OBJECT

 public:
  explicit Manual(QWidget* parent);

  /// Opens at the section about the view of that name, or else at the top of the window's page.
  void showFor(const QString& view);
  QVariant loadResource(int type, const QUrl& name) override;

 protected:
  void resizeEvent(QResizeEvent* event) override;
  void doSetSource(const QUrl& name, QTextDocument::ResourceType type) override;

 private:
  void follow(const QUrl& link);
  void addBar();

  QWidget* bar_;
};

}  // namespace cagtp::ui
